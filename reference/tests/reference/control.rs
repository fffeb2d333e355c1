//! Branches, loops and jumps, on paths that differ between pixels.

use hlslsmith_hlsl::Dialect::{Glslang, Portable};
use hlslsmith_machine::Lane;
use hlslsmith_reference::{Settings, run};

use crate::{INPUTS, assert_gives, assert_pixels, draw, pixel_shader, value};

#[test]
fn lanes_go_row_by_row() {
    assert_pixels(Portable, "return int4(x, y, pos.x * 2, pos.w);", |x, y| value([x, y, 2 * x + 1, 1]));
}

#[test]
fn branches_rejoin() {
    let text = "int a = 0; if (x < 2) a = 1; else if (y < 2) return 9; else { a = 2; } return a + 10;";
    assert_pixels(Portable, text, |x, y| match (x, y) {
        (..2, _) => value([11; 4]),
        (_, ..2) => value([9; 4]),
        _ => value([12; 4]),
    });
}

#[test]
fn continue_runs_the_iterator_and_break_does_not() {
    let text = "uint i, sum = 0;
        for (i = 0; i < x; i++) { if (i & 1) continue; if (i == y) break; sum += i; }
        return int4(i, sum, 0, 0);";
    assert_pixels(Portable, text, |x, y| {
        let end = if y % 2 == 0 { x.min(y) } else { x };
        value([end, (0..end).step_by(2).sum(), 0, 0])
    });
}

#[test]
fn continue_in_a_do_goes_to_the_condition() {
    let text = "int n = 0, r = 0; do { if (n % 2 == 0) continue; r += 5; } while (n++ < u.w); return int4(r, n, 0, 0);";
    assert_gives(Portable, text, [10, 5, 0, 0]);
    assert_gives(Portable, "int n = 0; do { n++; continue; } while (false); return n;", [1; 4]);
}

#[test]
fn the_failing_test_of_a_condition_has_its_side_effect() {
    assert_pixels(Portable, "uint n = 0; while (n++ < x); return n;", |x, _| value([x + 1; 4]));
}

#[test]
fn jumps_belong_to_the_innermost_loop() {
    let text = "int inner = 0, outer = 0;
        for (uint i = 0; i < x; i++) {
            if (i == 1) continue;
            for (uint j = 0; ; j++) { if (j == y) break; if (j == 0) continue; inner++; }
            outer++;
        }
        return int4(inner, outer, 0, 0);";
    assert_pixels(Portable, text, |x, y| {
        let outer = x - i32::from(x > 1);
        value([outer * (y - 1).max(0), outer, 0, 0])
    });
}

#[test]
fn return_leaves_every_loop_and_switch() {
    let text = "static int trips = 0;
        int find(uint x) {
            for (uint i = 0; i < 2; i++) for (uint j = 0; j < 3; j++) {
                switch (i * 3 + j - x) { case 0: return 10 * i + j; default: break; }
                trips++;
            }
            return -1;
        }
        --- int found = find(x); return int4(found, trips, 0, 0);";
    assert_pixels(Portable, text, |x, _| {
        value([if x < 6 { x / 3 * 10 + x % 3 } else { -1 }, x.min(6), 0, 0])
    });
}

#[test]
fn a_loop_in_an_iterator_keeps_its_own_jumps() {
    let text =
        "uint two() { uint n = 0; for (int k = 0; k < 3; k++) { if (k == 1) continue; n++; } return n; }
        --- int sum = 0; for (uint i = 0; i < x; i += two()) { if (y & 1) continue; sum++; } return sum;";
    assert_pixels(Portable, text, |x, y| value([if y % 2 == 1 { 0 } else { (x + 1) / 2 }; 4]));
}

#[test]
fn switch_has_stacked_labels_and_a_default_anywhere() {
    let text = "int a = 0;
        switch (x) { case 1: case 3: a = 1; break; default: case 4: a = 2; break; case 5: a = 3; break; }
        switch (y) { case 7: a += 10; break; }
        return a;";
    assert_pixels(Portable, text, |x, y| value([[2, 1, 2, 1, 2, 3, 2, 2][x as usize] + y / 7 * 10; 4]));
}

#[test]
fn a_case_falls_into_the_next() {
    let text = "int a = 0; switch (x) { case 0: a += 1; default: a += 10; case 2: a += 100; break; case 3: a = 5; } return a;";
    assert_pixels(Glslang, text, |x, _| value([[111, 110, 100, 5, 110][x.min(4) as usize]; 4]));
}

#[test]
fn continue_leaves_a_switch_but_break_stays_in_the_loop() {
    let text = "int a = 0;
        for (uint i = 0; i < 3; i++) { switch (i + x) { case 1: continue; case 2: break; default: a += 10; } a++; }
        return a;";
    assert_pixels(Glslang, text, |x, _| value([[12, 12, 23, 33][x.min(3) as usize]; 4]));
}

#[test]
fn discard_and_clip_drop_only_their_pixels() {
    let text = "void f(uint x) { if (x == 1) discard; } --- f(x); clip(float2(1, 3.0 - y)); return 1;";
    assert_pixels(Portable, text, |x, y| if x == 1 || y > 3 { Lane::Discarded } else { value([1; 4]) });
}

#[test]
fn a_discarded_lane_must_end_even_if_it_runs_on() {
    assert_pixels(Portable, "while (x == 0) discard; return 1;", |x, _| match x {
        0 => Lane::Unfinished,
        _ => value([1; 4]),
    });
}

#[test]
fn an_endless_lane_leaves_fuel_for_the_others() {
    let text = "while (x == 3); int n = 0; while (n < 100) n++; return n;";
    assert_pixels(Portable, text, |x, _| if x == 3 { Lane::Unfinished } else { value([100; 4]) });
}

#[test]
fn fuel_counts_trips_of_lanes_that_loop_together_once() {
    let text = "uint n = 0; do n++; while (n <= x); return n;";
    assert_eq!(draw(Portable, text).trips, 8);
    let run =
        run(&pixel_shader(Portable, "int4", text), &INPUTS, Settings { fuel: 4, ..Settings::default() });
    assert_eq!(run.lanes()[3..5], [value([4; 4]), Lane::Unfinished]);
    assert_eq!(run.fates[0].judged(), 0x0f0f_0f0f_0f0f_0f0f);
}

#[test]
fn what_follows_an_endless_loop_is_not_undefined() {
    assert_pixels(Portable, "int unset; for (;;); return unset + 1;", |_, _| Lane::Unfinished);
}
