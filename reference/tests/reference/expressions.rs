//! Operators, conversions, places and integer intrinsics.

use hlslsmith_hlsl::Dialect::{Fxc, Glslang, Portable};
use hlslsmith_machine::Lane;
use hlslsmith_reference::{Settings, run};

use crate::{assert_gives, assert_pixels, checked, value};

#[test]
fn integers_wrap_and_divide_towards_zero() {
    assert_gives(Portable, "return int4(s.w - 1, s.w * 2, s.y / 2, 7 / s.x);", [i32::MAX, 0, -3, -7]);
    assert_gives(Portable, "return int4(u.x - 2, 7 % u.z, -u.y, ~u.x);", [-1, 1, -2, -2]);
    assert_gives(Portable, "return int4(6 & u.z, 6 | u.z, 6 ^ u.z, 010);", [2, 7, 5, 8]);
}

#[test]
fn int_meets_uint_as_uint_except_in_a_shift() {
    assert_gives(Portable, "return int4(s.x < u.x, s.x < 1, s.y >> u.x, (uint)s.x >> 31);", [0, 1, -4, 1]);
    assert_gives(Portable, "return int4(s.x / u.y, s.x >= 0, s.x <= -1, s.x != u.x);", [i32::MAX, 0, 1, 1]);
}

#[test]
fn a_bool_is_zero_or_one() {
    assert_gives(Portable, "bool b = u.y; return int4(b, b + b, !u.y, b == (bool)s.y);", [1, 2, 0, 1]);
    assert_gives(
        Glslang,
        "bool b = true; b += 1; bool c = b; c -= 1; return int4(b, c, 0, 0);",
        [1, 0, 0, 0],
    );
}

#[test]
fn vectors_broadcast_and_truncate() {
    assert_gives(Portable, "int2 a = u; int b = u.zw; return int4(a + u, b, ((int3)u.w).z);", [2, 4, 3, 4]);
}

#[test]
fn swizzles_compose_and_can_be_stored_to() {
    assert_gives(Portable, "return u.wzyx.yyxw;", [3, 3, 4, 1]);
    assert_gives(Portable, "int4 a = u; a.wx = a.xw; a.zyx.xy += int2(10, 20); return a;", [4, 22, 13, 1]);
    assert_gives(Portable, "return int4(u.y.xx, (5).rr);", [2, 2, 5, 5]);
    assert_pixels(Portable, "return u.wzy[x % 3];", |x, _| value([4 - x % 3; 4]));
}

#[test]
fn assignments_and_steps_are_values() {
    let text = "int a = 1, b, c, d; b = a++; c = ++a; d = (a *= 5); return int4(a, b, c, d);";
    assert_gives(Portable, text, [15, 1, 3, 15]);
    assert_gives(
        Portable,
        "int a, b; a = b = (a = 2, a + 1); int2 v = 7; return int4(a, b, v--);",
        [3, 3, 7, 7],
    );
}

#[test]
fn a_compound_assignment_works_in_the_common_type() {
    let text = "int a = 5, b = -8, c = -8; uint d = 9; a *= 0.5; b /= 2u; c >>= 1u; d %= 4; return int4(a, b, c, d);";
    assert_gives(Glslang, text, [2, i32::MAX - 3, -4, 1]);
}

#[test]
fn an_index_runs_once() {
    let text = "int a[3] = { 1, 2, 3 }, i = 0; a[i++] += 10; a[i++]++; return int4(a[0], a[1], a[2], i);";
    assert_gives(Portable, text, [11, 3, 3, 2]);
}

#[test]
fn each_pixel_indexes_for_itself() {
    let text = "struct S { int tag; int2 rows[2]; };
        --- S all[3] = (S[3])0;
        all[x % 3].rows[y % 2].y = 7;
        return int4(all[1].rows[0].y, all[2].rows[1].y, all[x % 3].rows[y % 2]);";
    let seven = |holds: bool| i32::from(holds) * 7;
    assert_pixels(Portable, text, |x, y| {
        value([seven((x % 3, y % 2) == (1, 0)), seven((x % 3, y % 2) == (2, 1)), 0, 7])
    });
}

#[test]
fn aggregates_are_copied() {
    let text = "int a[2] = { 1, 2 }; int b[2] = a; b[0] = 5; return int4(a[0], a[1], b[0], b[1]);";
    assert_gives(Portable, text, [1, 2, 5, 2]);
}

#[test]
fn lists_flatten_and_convert_each_component() {
    let text = "struct S { bool b; int2 v; float f; };
        --- S a[] = { { u.z, -2.5 }, u.xy, 0, 0, { 0 }, 9 }; return int4(a[0].b, a[0].v.x, a[0].f, a[1].f);";
    assert_gives(Portable, text, [1, -2, 2, 9]);
}

#[test]
fn casts_go_component_by_component() {
    let text =
        "struct S { float f; bool b; int i[2]; }; --- S a = (S)u, b = (S)7; return (int4)a + (int4)b * 10;";
    assert_gives(Fxc, text, [71, 11, 73, 74]);
}

#[test]
fn a_vector_condition_chooses_each_component() {
    assert_gives(Fxc, "return u > 2 ? u * 10 : 5;", [5, 5, 30, 40]);
    assert_gives(Fxc, "return (u > 1 && u < 4) || u == 4;", [0, 1, 1, 1]);
}

#[test]
fn integer_intrinsics() {
    assert_gives(
        Portable,
        "return int4(abs(s.y), min(s.y, 2), max((uint)s.y, 2u), clamp(9, s.y, 4));",
        [7, -7, -7, 4],
    );
    assert_gives(Portable, "return int4(any(s), all(s), dot(u, u), sign(s.y));", [1, 0, 30, -1]);
    assert_gives(
        Portable,
        "return int4(countbits(s.y), reversebits(u.x), firstbitlow(12u), firstbitlow(0u));",
        [30, i32::MIN, 2, -1],
    );
    assert_gives(Portable, "return int4(firstbithigh(12u), firstbithigh(s.xyz));", [3, -1, 2, -1]);
}

#[test]
fn uniforms_are_packed_as_in_direct3d() {
    let text = "uint a; uint3 b; uint2 c; uint3 d; uint e[2]; uint f; uint2 g; bool h;
        uint4 main() : SV_Target { return uint4(b.x * 100 + c.x, d.x * 100 + e[1], f * 100 + g.x, h); }";
    let words: Vec<u32> = (0..21).collect();
    assert_eq!(run(&checked(Fxc, text), &words, Settings::default()).lanes()[0], value([104, 816, 1718, 1]));
}

#[test]
fn missing_inputs_are_zero_and_missing_outputs_are_not_compared() {
    let program = checked(Portable, "uint2 k; uint2 main() : SV_Target { return k + 1; }");
    assert_eq!(
        run(&program, &[5], Settings::default()).lanes()[0],
        Lane::Value([Some(6), Some(1), None, None])
    );
}

#[test]
fn default_inputs_fit_the_types_of_the_uniforms() {
    let program = checked(Portable, "uint n; float f; float4 main() : SV_Target { return n + f; }");
    assert_eq!(constants(&program)[0], [1, 2f32.to_bits()]);
}

fn constants(program: &hlslsmith_hlsl::typed::Program) -> Vec<Vec<u32>> {
    program.signature().default_inputs(&Default::default()).into_iter().map(|set| set.constants).collect()
}
