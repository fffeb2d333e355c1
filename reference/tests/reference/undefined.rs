//! Unset values and indices out of range spoil only the lanes that meet them.

use hlslsmith_hlsl::Dialect::{Fxc, Glslang, Portable};
use hlslsmith_hlsl::Span;
use hlslsmith_machine::{Lane, Lanes};
use hlslsmith_reference::{Observer, Settings, Source, run};

use crate::{INPUTS, assert_gives, assert_pixels, assert_undefined, pixel_shader, value};

fn defined_if(holds: bool, result: i32) -> Lane {
    if holds { value([result; 4]) } else { Lane::Undefined }
}

#[test]
fn any_use_of_an_unset_value_is_undefined() {
    for use_of_a in
        ["a + 1", "a * 0", "-a", "(bool)a", "u[a]", "a ? 1 : 1", "a++", "abs(a)", "any(a)", "all((bool)a)"]
    {
        assert_undefined(Fxc, &format!("int a; {use_of_a}; return 1;"));
    }
    for statement in ["if (a);", "switch (a) { default: break; }", "return a;"] {
        assert_undefined(Fxc, &format!("int a; {statement} return 1;"));
    }
}

#[test]
fn copying_an_unset_value_is_harmless() {
    let text = "int2 f(int2 v) { return v; } --- int2 a; a.x = 3; uint2 b = f(a); return u.x ? b.x : b.y;";
    assert_gives(Portable, text, [3; 4]);
}

#[test]
fn a_variable_is_set_lane_by_lane() {
    assert_pixels(Portable, "int a; if (x > 2) a = 1; return a;", |x, _| defined_if(x > 2, 1));
    assert_pixels(Portable, "int a[8]; a[x] = 1; return a[y];", |x, y| defined_if(x == y, 1));
}

#[test]
fn a_declaration_forgets_the_last_trip_and_the_last_call() {
    assert_undefined(
        Portable,
        "int r; for (int i = 0; i < 2; i++) { int a; if (i == 0) a = 1; r = a; } return r;",
    );
    assert_undefined(
        Portable,
        "int f(bool b) { int a; if (b) a = 1; return a; } --- f(true); return f(false);",
    );
    assert_undefined(Portable, "int f(bool b) { if (b) return 1; } --- f(true); return f(false);");
    assert_undefined(Portable, "int a = a; return 1;");
}

#[test]
fn an_out_parameter_starts_unset() {
    let text = "void f(out int a, uint x) { if (x) a = 1; } --- int a = 7; f(a, x); return a;";
    assert_pixels(Portable, text, |x, _| defined_if(x != 0, 1));
}

#[test]
fn a_jump_past_a_declaration_is_undefined() {
    let text = "switch (x) { case 0: int a = 1; return a; default: return a; }";
    assert_pixels(Glslang, text, |x, _| defined_if(x == 0, 1));
}

#[test]
fn an_index_must_be_in_range() {
    assert_pixels(Fxc, "int a[3] = { 1, 1, 1 }; return a[(int)x - 2];", |x, _| {
        defined_if((2..5).contains(&x), 1)
    });
    assert_pixels(Glslang, "int2 v = 1; v[x] = 1; return v.x;", |x, _| defined_if(x < 2, 1));
    assert_pixels(Fxc, "int a[2][2] = { 1, 1, 1, 1 }; return a[0][x];", |x, _| defined_if(x < 2, 1));
}

#[test]
fn code_that_does_not_run_is_harmless() {
    assert_gives(Portable, "int a; if (x > 8) return a / 0 + u[x]; return 1;", [1; 4]);
}

#[test]
fn a_discarded_pixel_needs_no_output() {
    assert_pixels(Portable, "int a; discard; return a;", |_, _| Lane::Discarded);
}

#[test]
fn zero_init_zeroes_variables_on_every_trip_and_out_parameters() {
    let text = "static int g; void f(out int a) {}
        --- int sum = 0, b = 7; f(b);
        for (int i = 0; i < 3; i++) { int a[2]; sum += ++a[1]; }
        return int4(sum, b, g, 0);";
    let settings = Settings { zero_init: true, ..Settings::default() };
    assert_eq!(run(&pixel_shader(Portable, "int4", text), &INPUTS, settings).lanes()[0], value([3, 0, 0, 0]));
}

#[test]
fn an_observer_learns_why_and_in_which_lanes() {
    struct Reasons(Vec<(&'static str, u64)>);
    impl Observer<Lanes> for Reasons {
        fn undefined(&mut self, _: Span, reason: &'static str, lanes: u64) {
            self.0.push((reason, lanes));
        }
    }
    let mut reasons = Reasons(Vec::new());
    let program = pixel_shader(Portable, "int4", "return 1 / y;");
    Source { program: &program, settings: Settings::default() }
        .watch(&program.environment(&INPUTS.to_vec().into()).unwrap(), &mut reasons);
    assert_eq!(reasons.0, [("divides by zero, or INT_MIN by -1", 0xff)]);
}
