//! The IR after every stage of the compiler computes what the source does.

use hlslsmith_compiler::{Options, Pass};
use hlslsmith_gen::Size;
use hlslsmith_hlsl::{Case, Sources};
use hlslsmith_reference::Lane;

use crate::expectation::Expectation;

fn check_generated(size: Size, cases: u64) {
    let mut judged = 0;
    for index in 0..cases {
        let shader = Expectation::generated(size, index);
        judged += u64::from(shader.runs.iter().any(|(_, run)| run.judged() != 0));
        let wrong = shader.first_wrong_pass().map_err(|error| error.to_string());
        assert_eq!(wrong, Ok(None), "{:?}\n{}", shader.options, shader.case);
    }
    assert!(judged * 100 >= cases * 98, "only {judged} of {cases} shaders were defined");
}

#[test]
fn small_shaders_keep_their_meaning() {
    check_generated(Size::Small, 200);
}

#[test]
fn medium_shaders_keep_their_meaning() {
    check_generated(Size::Medium, 80);
}

#[test]
fn large_shaders_keep_their_meaning() {
    check_generated(Size::Large, 4);
}

pub(crate) fn written(text: &str, options: Options) -> Expectation {
    Expectation::new(Case::parse(&mut Sources::new("test.hlsl", text)).unwrap(), options)
}

/// Every stage and both back ends give `expected` in the first pixel, with all passes, none and each alone.
fn assert_gives(text: &str, zero_init: bool, expected: [u32; 4]) {
    let alone = Pass::ALL.iter().map(|&pass| vec![pass]);
    for passes in alone.chain([Vec::new(), Options::default().passes]) {
        let shader = written(text, Options { passes, zero_init, ..Options::default() });
        assert_eq!(shader.runs[0].1.lanes[0], Lane::Value(expected.map(Some)));
        assert_eq!(
            (shader.first_wrong_pass().unwrap(), shader.blame().unwrap()),
            (None, None),
            "{:?}",
            shader.options
        );
    }
}

/// Its input is the float 4.
const DO_WHILE: &str = "// inputs: 0x40800000
    float m;
    float4 main() : SV_Target {
        int x = 0;
        float sum = 0;
        do {
            if (x % 2 == 0)
                continue;
            sum += 5;
        } while (x++ < m);
        return sum;
    }";

#[test]
fn continue_runs_a_do_while_condition() {
    assert_gives(DO_WHILE, false, [10f32.to_bits(); 4]);
}

#[test]
fn zeroing_is_repeated_on_every_trip_and_call() {
    let text = "// inputs: 3
        uint n;
        struct S { uint a[2]; uint2 b[5]; };
        void bump(out uint x) { x += 1; }
        uint4 main() : SV_Target {
            uint4 sum;
            for (uint i = 0; i < n; i++) {
                S s;
                uint x;
                s.b[i].y += 2;
                sum.xy += uint2(s.b[0].y + s.a[1], ++x);
                bump(sum.z);
            }
            return sum;
        }";
    assert_gives(text, true, [2, 3, 1, 0]);
}

#[test]
fn an_unrolled_loop_keeps_its_conditional_jumps_and_last_test() {
    let text = "// inputs: 1 3
        // inputs: 9 9
        // inputs: 0 0
        uint2 at;
        uint4 main() : SV_Target {
            uint4 r = 0;
            [unroll] for (; r.x++ < 5; r.y++) {
                if (r.x == at.x) continue;
                if (r.x == at.y) break;
                r.z += r.x;
            }
            return r;
        }";
    assert_gives(text, false, [3, 2, 2, 0]);
}

#[test]
fn known_values_end_where_another_path_may_write() {
    let text = "// inputs: 1
        // inputs: 0
        // inputs: 2
        // dialect: slang
        uint k;
        uint4 main() : SV_Target {
            uint a[3] = { 1, 2, 3 };
            uint source = k + 4, copy = source, both, fallen = 7;
            if (k == 1) { a[k] = 9; source = 0; both = 6; } else { a[1] = 2; both = 6; }
            switch (k) { case 1: fallen = 8; case 2: fallen += 10; }
            return uint4(a[1], copy + source, both, fallen);
        }";
    assert_gives(text, false, [9, 5, 6, 18]);
}

#[test]
fn a_flattened_arm_may_write_its_condition() {
    let text = "// inputs: 1
        // inputs: 0
        uint k;
        uint4 main() : SV_Target {
            bool c = k;
            uint2 v = uint2(k, 5);
            [flatten] if (c) { c = false; v = v.yx; } else { v.y = v.x; c = true; }
            return uint4(v, c, 0);
        }";
    assert_gives(text, false, [5, 1, 0, 0]);
}
