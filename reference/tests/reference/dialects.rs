//! The constructs on which compilers differ. What a dialect leaves open is undefined in it.

use hlslsmith_hlsl::Dialect::{
    self, Dxc2018, Dxc2021, Dxil2018, Dxil2021, Fxc, Glslang, Portable, Slang, Vkd3d, Vkd3d1,
};
use hlslsmith_machine::Lane;

use crate::{assert_gives, assert_pixels, value};

/// Each row is a result and the dialects that give it. In all the others the shader is undefined.
#[track_caller]
fn assert_differs(text: &str, rows: &[(i32, &[Dialect])]) {
    for &dialect in Dialect::ALL {
        let row = rows.iter().find(|(_, dialects)| dialects.contains(&dialect));
        assert_pixels(dialect, text, |_, _| row.map_or(Lane::Undefined, |&(result, _)| value([result; 4])));
    }
}

/// Microsoft's compilers, and vkd3d, which follows them.
const MICROSOFT: &[Dialect] = &[Fxc, Vkd3d, Vkd3d1, Dxc2018, Dxc2021, Dxil2018, Dxil2021];

#[test]
fn short_circuits() {
    let eager = &[Fxc, Vkd3d, Vkd3d1, Glslang, Dxc2018, Dxil2018][..];
    for text in ["s.z && n++", "u.x || n++", "u.x ? 5 : n++"] {
        assert_differs(
            &format!("int n = 0; {text}; return n;"),
            &[(1, eager), (0, &[Slang, Dxc2021, Dxil2021])],
        );
    }
    let text = "int n = 0, m = 0; int r = x & 1 ? ++n : (m += 2); return int4(n, m, r, y && x);";
    assert_pixels(Slang, text, |x, y| value([x & 1, 2 - x % 2 * 2, 2 - x % 2, i32::from(x != 0 && y != 0)]));
}

#[test]
fn a_guard_protects_only_where_operands_are_skipped() {
    let text = "int a[2] = { 1, 2 }; return u.z < 2 && a[u.z];";
    assert_differs(text, &[(0, &[Slang, Dxc2021, Dxil2021])]);
}

#[test]
fn scope_of_a_for_variable() {
    let text = "int i = 7; { for (int i = 0; i < 3; i++); return i; }";
    assert_differs(
        text,
        &[(3, &[Fxc, Vkd3d, Slang, Dxc2018, Dxil2018]), (7, &[Vkd3d1, Glslang, Dxc2021, Dxil2021])],
    );
}

#[test]
fn unroll_with_a_count() {
    for text in [
        "int n = 0; [unroll(2)] for (int i = 0; i < 5; i++) n++; return n;",
        "int n = 0; [unroll(2)] do n++; while (n < 5); return n;",
    ] {
        assert_differs(text, &[(2, MICROSOFT), (5, &[Glslang, Slang])]);
    }
    let enough =
        "int n = 0; for (int k = 0; k < 2; k++) [unroll(3)] for (int i = 0; i < 3; i++) n++; return n;";
    assert_differs(enough, &[(6, Dialect::ALL)]);
    let last_test_counts = "int n = 0; [unroll(2)] while (n++ < 2); return n;";
    assert_differs(last_test_counts, &[(2, &[Fxc, Vkd3d, Vkd3d1]), (3, &[Glslang, Slang])]);
}

#[test]
fn order_of_operands_and_arguments() {
    let declarations =
        "static int n = 0; int t(int k) { return n = n * 10 + k; } void f(int a, int b) {} ---";
    assert_differs(
        &format!("{declarations} t(1) + t(2); return n;"),
        &[(12, MICROSOFT), (12, &[Glslang, Slang])],
    );
    assert_differs(
        &format!("{declarations} f(t(1), t(2)); return n;"),
        &[(12, &[Fxc, Vkd3d, Vkd3d1, Slang])],
    );
    assert_differs(
        &format!("{declarations} int2(t(1), t(2)); return n;"),
        &[(12, MICROSOFT), (12, &[Slang])],
    );
    assert_differs(&format!("{declarations} t(1), t(2); return n;"), &[(12, Dialect::ALL)]);
    let scaled = format!("{declarations} t(1) * int2(t(2), 0); return n;");
    assert_differs(&scaled, &[(12, &[Fxc, Vkd3d, Vkd3d1, Glslang, Slang])]);
    let store = format!("{declarations} int a[2]; a[t(1) & 1] = t(2); return n;");
    assert_differs(&store, &[(21, &[Vkd3d, Vkd3d1, Dxc2018, Dxc2021, Dxil2018, Dxil2021])]);
}

#[test]
fn side_effects_that_do_not_meet_are_defined_everywhere() {
    assert_gives(Portable, "int2 v = int2(1, 5); int a = v.x++ + v.y--; return int4(v, a, 0);", [2, 4, 6, 0]);
}

#[test]
fn aliased_arguments() {
    let twice = "void f(inout int a, inout int b) { a += 1; b += 10; } --- int n = 0; f(n, n); return n;";
    assert_differs(twice, &[(10, &[Fxc, Vkd3d, Vkd3d1, Glslang])]);
    let global = "static int g = 0; void f(inout int a) { a += 1; g += 10; } --- f(g); return g;";
    assert_differs(global, &[(1, MICROSOFT), (1, &[Glslang])]);
}

#[test]
fn copies_that_end_equal_go_back_in_any_order() {
    let function = "void f(inout int a, inout int b, int k) { a += 1; b += k; } ---";
    assert_pixels(Dxc2021, &format!("{function} int n = 0; f(n, n, x); return n;"), |x, _| {
        if x == 1 { value([1; 4]) } else { Lane::Undefined }
    });
    let elements = format!("{function} int n[2] = {{ 0, 0 }}; f(n[0], n[x & 1], 5); return n[0] + n[1];");
    assert_pixels(Dxc2021, &elements, |x, _| if x & 1 == 1 { value([6; 4]) } else { Lane::Undefined });
    let unset = "void f(out int a, out int b) { b = 0; } --- int n; f(n, n); return n;";
    assert_differs(unset, &[(0, &[Fxc, Vkd3d, Vkd3d1, Glslang])]);
}

#[test]
fn a_literal_that_a_uint_shifts() {
    let signed = &[Fxc, Vkd3d, Vkd3d1, Glslang, Slang][..];
    assert_differs(
        "return -8 >> u.x;",
        &[(-4, signed), (0x7fff_fffc, &[Dxc2018, Dxc2021, Dxil2018, Dxil2021])],
    );
    assert_differs(
        "return (u.x ? -8 : 8) >> u.x;",
        &[(-4, signed), (0x7fff_fffc, &[Dxc2018, Dxc2021, Dxil2018, Dxil2021])],
    );
    assert_differs("return int(-8) >> u.x;", &[(-4, Dialect::ALL)]);
}

#[test]
fn what_fxc_folds_otherwise_than_it_runs() {
    assert_differs(
        "float a = 2.5; return round(a);",
        &[(2, &[Glslang, Slang, Dxc2018, Dxc2021, Dxil2018, Dxil2021])],
    );
    assert_differs("return round(u.y + 0.5) + round(2.75);", &[(5, Dialect::ALL)]);
    assert_differs("return clamp(0, 5, 1);", &[(1, &[Vkd3d, Vkd3d1])]);
    assert_differs(
        "int low = u.w; return clamp(0, low, 1);",
        &[(1, &[Fxc, Vkd3d, Vkd3d1, Dxil2018, Dxil2021])],
    );
}

#[test]
fn the_types_of_intrinsics() {
    let unsigned_search = &[Fxc, Vkd3d, Vkd3d1, Slang, Dxc2018, Dxc2021, Dxil2018, Dxil2021];
    assert_differs("return firstbithigh(s.z) < 0;", &[(0, unsigned_search), (1, &[Glslang])]);
    assert_differs("return -firstbitlow(s.w) < 0;", &[(0, unsigned_search), (1, &[Glslang])]);
    let signed_reversal = &[Glslang, Slang, Dxc2018, Dxc2021, Dxil2018, Dxil2021];
    assert_differs("return reversebits(s.x) >> 31;", &[(1, &[Fxc, Vkd3d, Vkd3d1]), (-1, signed_reversal)]);
    let integers = &[Glslang, Slang];
    assert_differs(
        "return max(u.x > 0, false) / 2 * 2;",
        &[(0, integers), (1, &[Fxc, Dxc2018, Dxc2021, Dxil2018, Dxil2021])],
    );
    assert_differs("int4 a = 3; return dst(a, a).y / 2 * 2;", &[(8, Dialect::ALL)]);
    // The type is open, but the bits are not.
    assert_differs("uint n = firstbitlow(s.w); return n + (int)reversebits(s.w);", &[(32, Dialect::ALL)]);
}

#[test]
fn a_literal_beside_a_half() {
    let overloads = "int f(half a) { return 1; } int f(float a) { return 2; } --- half h = 1;";
    let rows = [(1, &[Fxc, Dxc2018, Dxc2021, Dxil2018, Dxil2021][..]), (2, &[Vkd3d, Vkd3d1, Glslang])];
    assert_differs(&format!("{overloads} return f(h * 2.0);"), &rows);
    let floats = &[Fxc, Vkd3d, Vkd3d1, Glslang, Dxc2018, Dxc2021, Dxil2018, Dxil2021];
    assert_differs(&format!("{overloads} return f(h * 2.0f) + f(h * s.x);"), &[(4, floats)]);
}

#[test]
fn overloads_that_all_need_conversions() {
    let overloads = "int f(uint a, int b) { return 1; } int f(float a, float b) { return 2; } ---";
    assert_differs(&format!("{overloads} return f(s.x, s.x);"), &[(1, MICROSOFT)]);
    assert_differs(&format!("{overloads} return f(s.x, 1.0);"), &[]);
}

#[test]
fn shifts_by_32_or_more() {
    assert_differs("return 1 << (u.x + 32);", &[(2, MICROSOFT)]);
}

#[test]
fn division_by_zero_and_signed_remainder() {
    let direct3d = &[Fxc, Vkd3d, Vkd3d1][..];
    assert_differs("return u.x / (uint)s.z;", &[(-1, direct3d)]);
    assert_differs("return s.z / s.z;", &[]);
    assert_differs("return s.y / s.y;", &[(1, Dialect::ALL)]);
    assert_differs("return -5 / s.z;", &[(1, direct3d)]);
    assert_differs("return s.w / s.x;", &[(i32::MIN, direct3d)]);
    assert_differs(
        "return s.y % 3;",
        &[(-1, &[Fxc, Vkd3d, Vkd3d1, Slang, Dxc2018, Dxc2021, Dxil2018, Dxil2021])],
    );
}

#[test]
fn a_compound_assignment_of_another_type() {
    assert_differs("int n = 2; n -= 1.5; return n;", &[(0, MICROSOFT), (0, &[Glslang])]);
    assert_differs("int n = -2; n /= u.y; return n;", &[(i32::MAX, MICROSOFT), (i32::MAX, &[Glslang])]);
    assert_differs("int n = -2; n *= u.y; return n;", &[(-4, Dialect::ALL)]);
}

#[test]
fn statics_without_an_initialiser() {
    assert_differs("static int z; --- return z;", &[(0, MICROSOFT)]);
}

#[test]
fn literals_that_do_not_fit_an_int() {
    assert_differs("return 4294967295 > 0;", &[(0, &[Vkd3d, Vkd3d1, Glslang])]);
    assert_differs("return (u.x ? 2147483647 : 1) + 1 > 0;", &[(0, &[Vkd3d, Vkd3d1, Glslang])]);
    assert_differs("return 65536 * 65536;", &[(0, &[Vkd3d, Vkd3d1, Glslang, Slang, Dxc2018, Dxc2021])]);
    assert_differs("return u.x & 0xffffffff;", &[(1, Dialect::ALL)]);
}

#[test]
fn only_fxc_takes_other_bases_for_unsigned() {
    let others: Vec<_> = Dialect::ALL.iter().copied().filter(|&it| it != Fxc).collect();
    for text in ["int a = -u.x; return a < 0x10;", "int a = -u.x; return a < 020;"] {
        assert_differs(text, &[(0, &[Fxc]), (1, &others)]);
    }
}

#[test]
fn a_scalar_cast_to_a_struct() {
    let text = "struct S { int a, b; }; --- return ((S)u.z).b;";
    assert_differs(text, &[(3, &[Fxc, Vkd3d, Vkd3d1, Glslang, Dxc2018, Dxc2021, Dxil2018, Dxil2021])]);
}

#[test]
fn signed_overflow() {
    let wrapping = &[Fxc, Vkd3d, Vkd3d1, Glslang, Slang, Dxc2018, Dxc2021, Portable][..];
    let ends = "int most = 0x7fffffff, least = -most - 1, one = u.x;";
    for text in ["most + one", "least - one + 1", "-least", "++most", "least *= -1", "mad(most, one, one)"] {
        assert_differs(&format!("{ends} return {text};"), &[(i32::MIN, wrapping)]);
    }
    for text in ["-most - one", "most + u.x", "one << 31", "abs(least)", "65536 * one * -32768"] {
        assert_differs(&format!("{ends} return {text};"), &[(i32::MIN, Dialect::ALL)]);
    }
    assert_pixels(Dxil2021, "return -2147483648;", |_, _| value([i32::MIN; 4]));
}
