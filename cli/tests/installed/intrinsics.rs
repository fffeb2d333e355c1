//! The values of intrinsics that each compiler spells its own way, held to Rust's.
//!
//! A shader test compares even an inexact result, which `check` would skip.

use std::fmt::Write;

const TARGETS: [&str; 5] = ["builtin", "builtin-spirv", "fxc", "dxc", "dxc-dxil"];

/// `body` returns a `float4` from the uniform `x`. Each row has the bits of that, and the result.
fn assert_probes(targets: &[&str], body: &str, rows: impl IntoIterator<Item = ([u32; 4], [f32; 4])>) {
    let (mut text, mut count) =
        (format!("[pixel shader]\nuint4 x;\nfloat4 main() : sv_target {{ {body} }}\n[test]\n"), 0);
    for ([x, y, z, w], [r, g, b, a]) in rows {
        writeln!(text, "uniform 0 uint4 {x} {y} {z} {w}\ndraw quad\nprobe (0, 0) rgba ({r}, {g}, {b}, {a})")
            .unwrap();
        count += 1;
    }
    let sandbox = crate::sandbox();
    sandbox.write("a.shader_test", text);
    for target in targets {
        let ran = sandbox.run(&format!("shader-test a.shader_test --json --target {target}"));
        assert_eq!(ran.json()["passed"], count, "{target}: {}", ran.out);
    }
}

#[test]
fn inverse_trigonometry() {
    let row = |(x, y): (f32, f32)| {
        (
            [x.to_bits(), y.to_bits(), 0, 0],
            [x.asin(), x.acos(), y.atan(), y.atan2(x)].map(|it| (it * 100.0).round()),
        )
    };
    let points = [(-1.0, -40.0), (-0.6, 0.3), (0.25, -0.9), (0.0, 1.0), (0.9, 3.0), (1.0, 0.5)];
    let body = "float a = asfloat(x.x), b = asfloat(x.y); return round(100 * float4(asin(a), acos(a), atan(b), atan2(b, a)));";
    assert_probes(&TARGETS, body, points.map(row));
}

#[test]
fn halves_at_the_ends_of_their_range() {
    let halves = [
        (0x0001, 1.0 / 16_777_216.0),
        (0x83ff, -1023.0 / 16_777_216.0),
        (0x0400, 1.0 / 16384.0),
        (0xfbff, -65504.0),
    ];
    let row = |(half, float): (u32, f32)| {
        ([half | 0xabcd << 16, float.to_bits(), 0x7f80_0000, 0x7c01], [float, half as f32, 31744.0, 1.0])
    };
    let body = "return float4(f16tof32(x.x), f32tof16(asfloat(x.yz)), (asuint(f16tof32(x.w)) & 0x7fffffff) > 0x7f800000);";
    assert_probes(&TARGETS, body, halves.map(row));
}

#[test]
fn carries_and_normal_floats() {
    let rows = [
        ([u32::MAX, 1, 2, 3], [1.0, 5.0, 5.0, 0.0]),
        ([1 << 23, 0, 7, u32::MAX], [8_388_615.0, 255.0, 255.0, 1.0]),
    ];
    let body =
        "return float4(AddUint64(x.xy, x.zw).x, AddUint64(x, x.zwxy).yw & 255, isnormal(asfloat(x.x)));";
    assert_probes(&["builtin", "dxc-dxil"], body, rows);
}
