//! The GPU oracle, on SwiftShader and mostly with glslang's code.

use hlslsmith_machine::Lane;
use hlslsmith_oracle::gpu::{self, Gpu, GpuError};
use hlslsmith_reference::{self as reference, Settings};

use crate::vulkan::{self, judge, program, swiftshader, tool};

const COMPUTE: &str = "
    cbuffer Inputs : register(b0) { uint4 a; uint4 b; };
    RWStructuredBuffer<uint4> results : register(u0);
    [numthreads(64, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
    {
        if (id.x != a.x) results[id.x] = results[id.x] + a * id.x + b;
    }";

fn glslang(arguments: &str, source: &str) -> Vec<u8> {
    tool(&format!("glslangValidator -D -V -e main {arguments} -o {{out}} {{in}}"), source.as_bytes()).unwrap()
}

fn draw(source: &str, inputs: &[&[u32]]) -> Result<Vec<Vec<Lane>>, GpuError> {
    let inputs: Vec<_> = inputs.iter().map(|words| words.to_vec()).collect();
    vulkan::draw(&program(source), &glslang("-S frag", source), &inputs)
}

fn value(words: [u32; 4]) -> Lane {
    Lane::Value(words.map(Some))
}

#[test]
fn lanes_go_row_by_row_from_the_top_left() {
    let lanes = draw("float4 main(float4 p : SV_Position) : SV_Target { return p; }", &[&[]]).unwrap();
    for (lane, x, y) in [(0, 0.5, 0.5), (7, 7.5, 0.5), (8, 0.5, 1.5), (63, 7.5, 7.5)] {
        assert_eq!(lanes[0][lane], value([x, y, 0.0, 1.0].map(f32::to_bits)));
    }
}

#[test]
fn a_discard_differs_from_a_zero_and_from_the_previous_draw() {
    let source = "
        cbuffer Inputs { int4 u; };
        int4 main(float4 p : SV_Position) : SV_Target { if ((int)p.x == u.x) discard; return u.yzww; }";
    let lanes = draw(source, &[&[1, u32::MAX, 1 << 31, 7], &[0]]).unwrap();
    assert_eq!(lanes[0][..2], [value([u32::MAX, 1 << 31, 7, 7]), Lane::Discarded]);
    assert_eq!(lanes[1][..2], [Lane::Discarded, value([0; 4])]);
}

#[test]
fn buffers_are_found_at_any_binding_and_start_at_zero() {
    let inputs = [vec![3, 1, 4, 1, 5, 9, 2, 6], vec![7, 2]];
    for bindings in ["", " --shift-UBO-binding 1", " --shift-uav-binding 5", " --resource-set-binding 2"] {
        let spirv = glslang(&format!("-S comp{bindings} --target-env vulkan1.0"), COMPUTE);
        judge(&program(COMPUTE), &spirv, &inputs).unwrap();
    }
    // From SPIR-V 1.3 on, a storage buffer has a storage class of its own.
    judge(&program(COMPUTE), &glslang("-S comp --target-env vulkan1.1", COMPUTE), &inputs).unwrap();
}

#[test]
fn what_cannot_run_blames_nobody_and_spares_the_device() {
    let body = "[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { a[i] = b[i]; }";
    let with = |declarations: &str| glslang("-S comp", &format!("{declarations} {body}"));
    let good = glslang("-S comp", COMPUTE);
    for (spirv, reason) in [
        (with("RWTexture1D<uint4> a; static uint4 b[64];"), "`a`, which matches none"),
        (with("RWStructuredBuffer<uint4> a, b;"), "two variables"),
        (with("RWStructuredBuffer<double> a; static double b[64];"), "Float64"),
        (glslang("-S comp", &COMPUTE.replace("64, 1, 1", "1024, 1, 1")), "1024x1x1"),
        (glslang("-S frag", "uint4 main() : SV_Target { return 1; }"), "entry point"),
        (good[..good.len() - 1].to_vec(), "within a word"),
        (good[..good.len() - 4].to_vec(), "unreadable"),
        (Vec::new(), "unreadable"),
    ] {
        let result = vulkan::draw(&program(COMPUTE), &spirv, &[vec![]]);
        assert!(
            matches!(&result, Err(GpuError::Unsupported(why)) if why.contains(reason)),
            "{reason}: {result:?}"
        );
    }
    judge(&program(COMPUTE), &good, &[vec![1, 2]]).unwrap();
}

#[test]
fn an_unknown_adapter_lists_the_known_ones() {
    let name = swiftshader().name();
    assert!(gpu::adapters().contains(&name));
    assert!(matches!(Gpu::open(Some("no such card")), Err(GpuError::NoDriver(why)) if why.contains(&name)));
}

#[test]
fn only_short_and_wholly_defined_runs_are_admitted() {
    let program = program(
        "cbuffer Inputs { uint trips; uint column; };
        uint4 main(float4 p : SV_Position) : SV_Target
        {
            uint a[8] = { 0, 1, 2, 3, 4, 5, 6, 7 };
            for (uint i = 0; i < trips; i++) a[0] += i;
            return a[(uint)p.x + column];
        }",
    );
    let admits =
        |inputs: [u32; 2]| gpu::objection(&reference::run(&program, &inputs, Settings::default())).is_none();
    assert_eq!([[1000, 0], [66_000, 0], [1, 1]].map(admits), [true, false, false]);
}
