//! A float is compared only where every compiler and device must give the same bits.

use hlslsmith_hlsl::Dialect::Portable;
use hlslsmith_machine::{Lane, Observation};
use hlslsmith_reference::{Settings, run};

use crate::{INPUTS, assert_gives, assert_undefined, pixel_shader};

fn draw(text: &str) -> Observation {
    run(&pixel_shader(Portable, "float4", text), &INPUTS, Settings::default())
}

#[track_caller]
fn assert_exact(text: &str, expected: [f32; 4]) {
    assert_eq!(draw(text).lanes()[0], Lane::Value(expected.map(|it| Some(it.to_bits()))), "{text}");
}

#[test]
fn arithmetic_that_never_rounds_is_exact() {
    assert_exact("return float4(u.z + 0.25, u.z * -1.5, u.z / 4.0, pos.x - 2);", [3.25, -4.5, 0.75, -1.5]);
    assert_exact("return float4(fmod(7.5, u.y), 2.25 % u.x, 0, 0);", [1.5, 0.25, 0.0, 0.0]);
    assert_exact(
        "float a = 0.5; a++; half h = 2; h *= a; return float4(a, h, 0.1, true);",
        [1.5, 3.0, 0.1, 1.0],
    );
}

#[test]
fn rounding_intrinsics() {
    assert_exact(
        "return float4(floor(-1.5), ceil(-1.5), trunc(-1.5), frac(-1.25));",
        [-2.0, -1.0, -1.0, 0.75],
    );
    assert_exact("return float4(saturate(1.5), abs(-2.5), round(1.75), step(1, 2));", [1.0, 2.5, 2.0, 1.0]);
    assert_exact(
        "return float4(lerp(2, 4, 0.25), min(1.5, 2), dot(u, 0.5), mad(2.0, 3, 4));",
        [2.5, 1.5, 5.0, 10.0],
    );
}

#[test]
fn what_may_round_keeps_its_value_but_is_not_compared() {
    for (text, expected) in [
        ("u.x / 3.0", 1.0f32 / 3.0),
        ("u.x + 0.1", 1.1),
        ("sqrt(u.w)", 2.0),
        ("u.x * 16777217", 16_777_216.0),
        ("u.x / 0.0", f32::INFINITY),
        ("fmod(7.5, u.z)", 1.5),
    ] {
        let run = draw(&format!("return float4({text}, 1, 1, 1);"));
        let one = Some(1f32.to_bits());
        assert_eq!(run.lanes()[0], Lane::Value([None, one, one, one]), "{text}");
        assert_eq!(run.surfaces[0].rows[0].words[0], expected.to_bits(), "{text}");
    }
}

#[test]
fn a_branch_on_an_inexact_float_spoils_its_lanes() {
    let run = draw("if (y == 0) { if (u.x / 3.0 > 0.3) return 1; } return 2;");
    assert_eq!((run.fates[0].inexact, run.fates[0].judged()), (0xff, !0xff));
    assert_eq!(run.surfaces[0].rows[0].words, [1f32.to_bits(); 4]);
}

#[test]
fn conversions_truncate_and_must_fit() {
    assert_gives(Portable, "return int4(2.9, -2.9, (bool)0.5, (bool)-0.0);", [2, -2, 1, 0]);
    assert_undefined(Portable, "return (uint)(float)s.x;");
    assert_undefined(Portable, "return (int)3e9;");
}

#[test]
fn bits_can_be_reinterpreted() {
    assert_gives(
        Portable,
        "return int4(asuint(1.0), asint(-2.0), asfloat(0x40400000), asint(0.0));",
        [0x3f80_0000, -0x4000_0000, 3, 0],
    );
}

#[test]
fn the_sign_of_a_computed_zero_is_not_trusted() {
    let run = crate::draw(Portable, "return asint(s.z * -1.0);");
    assert_eq!(run.lanes()[0], Lane::Value([None; 4]));
}

#[test]
fn only_what_all_compilers_convert_alike_is_exact() {
    for (exact, open) in [
        ("f32tof16(u.z * 0.5)", "f32tof16(u.x + 2048.0)"),
        ("f16tof32(u.x + 0x3bff)", "asint(f16tof32(u.x))"),
        ("frexp(u.z, e) * 4", "frexp(s.y, f) * 8"),
        ("msad4(1, 0, 65534).x", "msad4(1, 0, 65535).x"),
        ("AddUint64(s.xz, u.xy).y", "acos(u.x)"),
    ] {
        let run = crate::draw(Portable, &format!("float e, f; return int4({exact}, {open}, 0, 0);"));
        assert!(
            matches!(run.lanes()[0], Lane::Value([Some(_), None, ..])),
            "{exact}, {open}: {:?}",
            run.lanes()[0]
        );
    }
}
