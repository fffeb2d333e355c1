//! Calls, parameters, static variables and the entry point.

use hlslsmith_hlsl::Dialect::{Fxc, Portable};
use hlslsmith_reference::{Settings, run};

use crate::{assert_gives, assert_pixels, checked, value};

#[test]
fn only_out_and_inout_arguments_change() {
    let text = "int f(int a, out int b, inout int c) { a++; b = a; c += a; return c * 2; }
        --- int a = 1, b, c = 10; int d = f(a, b, c); return int4(a, b, c, d);";
    assert_gives(Portable, text, [1, 2, 12, 24]);
}

#[test]
fn an_argument_is_converted_both_ways() {
    let text = "void f(inout int v, out float w, inout bool b) { v += 10; w = 2.5; }
        --- float a = 1.75; int b, c = 7; f(a, b, c); return int4(a * 4, b, c, 0);";
    assert_gives(Portable, text, [44, 2, 1, 0]);
}

#[test]
fn an_argument_may_call_the_same_function() {
    let text = "int f(int a, int b) { return a * 10 + b; } --- return f(f(1, 2), f(3, 4));";
    assert_gives(Portable, text, [154; 4]);
}

#[test]
fn the_place_of_an_argument_is_found_before_the_call() {
    let text = "void f(inout int v, inout int i) { v = 9; i = 1; }
        --- int a[2] = { 0, 0 }, i = 0; f(a[i], i); return int4(a[0], a[1], i, 0);";
    assert_gives(Fxc, text, [9, 0, 1, 0]);
}

#[test]
fn a_call_changes_nothing_in_the_lanes_that_skip_it() {
    let text = "static int calls = 0;
        void f(inout int2 v, uint y) { calls++; v.x = 5; if (y > 3) return; v.y = 6; }
        --- int4 v = 0; if (x & 1) f(v.wy, y); v.x = calls; return v;";
    assert_pixels(Portable, text, |x, y| value([1, if y > 3 { 0 } else { 6 }, 0, 5].map(|it| it * (x & 1))));
}

#[test]
fn a_static_local_outlives_the_call() {
    let text = "int next() { static int n = 10; return n++; } --- next(); if (x) next(); return next();";
    assert_pixels(Portable, text, |x, _| value([11 + x.min(1); 4]));
}

#[test]
fn statics_are_initialised_in_order_before_main() {
    assert_gives(Fxc, "static int a = u.z, b = a * 2; --- return int4(a, b, 0, 0);", [3, 6, 0, 0]);
}

#[test]
fn overloads_and_default_arguments() {
    let text =
        "int f(int a) { return 1; } int f(float a) { return 2; } int f(int2 a, int b = 7) { return b; }
        --- return int4(f(1), f(1.0), f(s.xy), f(s.xy, 4));";
    assert_gives(Portable, text, [1, 2, 7, 4]);
}

#[test]
fn the_result_of_a_call_can_be_indexed() {
    let text =
        "struct S { int a[2]; }; S f(int n) { S r = { n, n + 1 }; return r; } --- return f(10).a[x & 1];";
    assert_pixels(Portable, text, |x, _| value([10 + x % 2; 4]));
}

#[test]
fn the_entry_point_takes_structs_and_out_parameters() {
    let text = "struct In { float4 pos : sv_position; };
        struct Out { int other : SV_TARGET1; int4 colour : SV_Target0; };
        void main(In i, uniform int k, out Out o) { o.other = 1; o.colour = int4(i.pos.xy, k, 0); }";
    assert_eq!(run(&checked(Fxc, text), &[5], Settings::default()).lanes()[10], value([2, 1, 5, 0]));
}
