//! Two compiled files, with no source.

use crate::sandbox::Sandbox;

const BLUR: &str = "
cbuffer C : register(b0) { float2 step; uint taps; float gain; };
Texture2D<float4> scene : register(t2);
StructuredBuffer<float> weights : register(t3);
SamplerState smooth : register(s0);
float4 main(float2 uv : TEXCOORD0, float fade : FADE) : SV_Target
{
    float4 sum = 0;
    for (uint i = 0; i < min(taps, 5u); i++)
    {
        if (weights[i] < 0) continue;
        sum += scene.SampleLevel(smooth, uv + i * step, 0) * weights[i];
    }
    return RESULT;
}";
const PLAIN: &str = "'RESULT=sum*gain/3+fade'";

fn compiled(shader: &str, builds: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("case.hlsl", shader);
    for (file, options) in builds {
        let format = if file.ends_with(".spv") { "spirv" } else { "tpf" };
        sandbox.run(&format!("compile case.hlsl --emit {format} -o {file} -D {options}")).exits(0);
    }
    sandbox
}

#[test]
fn any_pairing_agrees_within_rounding() {
    let other = "'RESULT=fade+sum*(gain*(1/3.0))' --passes none";
    let sandbox = compiled(BLUR, &[("a.dxbc", PLAIN), ("a.spv", PLAIN), ("b.dxbc", other), ("b.spv", other)]);
    for pair in ["a.dxbc b.dxbc", "a.dxbc b.spv", "a.spv b.dxbc", "b.spv a.spv"] {
        let seen = sandbox.run(&format!("compare {pair} --json")).exits(0).json();
        assert!(seen["compared"].as_u64().unwrap() > 5 * seen["skipped"].as_u64().unwrap(), "{seen}");
    }
}

#[test]
fn a_difference_replays_from_its_inputs() {
    let sandbox = compiled(BLUR, &[("a.dxbc", PLAIN), ("b.spv", "'RESULT=sum*gain/3.06+fade'")]);
    let seen = sandbox.run("compare a.dxbc b.spv --json --save-inputs saved").exits(1).json();
    assert_eq!(seen["verdict"], "wrong-result");
    let again = sandbox.run("compare a.dxbc b.spv --json --inputs saved").exits(1).json();
    assert_eq!((&again["expected"], &again["actual"]), (&seen["expected"], &seen["actual"]));
    sandbox.run("compare a.dxbc b.spv").says("first: ").says("misses it by");
    sandbox.run("compare a.dxbc a.dxbc --inputs saved").exits(0);
    sandbox.run("compare a.dxbc b.spv --inputs case.hlsl").exits(2).says("has no line such as");
}

#[test]
fn the_order_of_atomics_is_no_difference() {
    let shader =
        "RWBuffer<uint> o; groupshared uint n; [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
        if (i == 0) n = 0;
        GroupMemoryBarrierWithGroupSync();
        uint old;
        InterlockedAdd(n, STEP, old);
        GroupMemoryBarrierWithGroupSync();
        o[i] = old; o[i + 8] = n; }";
    let sandbox = compiled(shader, &[("a.dxbc", "STEP=i+1"), ("b.dxbc", "STEP=8-i"), ("c.dxbc", "STEP=9-i")]);
    let seen = sandbox.run("compare a.dxbc b.dxbc --json").exits(0).json();
    assert_eq!(seen["compared"], seen["skipped"], "{seen}");
    sandbox.run("compare a.dxbc c.dxbc").exits(1);
}

#[test]
fn what_cannot_be_matched_is_said() {
    let sandbox = compiled(BLUR, &[("a.dxbc", PLAIN), ("b.dxbc", "RESULT=gain")]);
    sandbox.run("compare a.dxbc b.dxbc").exits(1).says("only the first uses `");
    sandbox.write(
        "group.hlsl",
        "RWBuffer<uint> b; [numthreads(N, 1, 1)] void main(uint i : SV_GroupIndex) { b[i] = i; }",
    );
    for threads in [4, 8] {
        sandbox.run(&format!("compile group.hlsl -D N={threads} --emit tpf -o {threads}.dxbc")).exits(0);
    }
    sandbox.run("compare 4.dxbc 8.dxbc").exits(1).says("4x1x1 and 8x1x1");
    sandbox.run("compare a.dxbc 8.dxbc").exits(3).says("different stages");
    sandbox.run("compare a.dxbc case.hlsl").exits(2).says("case.hlsl: it is neither TPF");
    sandbox.write("cut.dxbc", &std::fs::read(sandbox.path("a.dxbc")).unwrap()[..90]);
    sandbox.run("compare a.dxbc cut.dxbc").exits(1).says("invalid-output").says("cut.dxbc: ");
}

#[test]
#[cfg(feature = "smt")]
fn a_proof_finds_what_no_test_does() {
    let shader = "uint n; uint main() : SV_Target { uint s = 0; for (uint i = 0; i < (n & 3); i++) s += n; return RESULT; }";
    let rare = "'RESULT=n*2654435761u==77u?1u:s'";
    let sandbox = compiled(shader, &[("a.dxbc", "RESULT=s"), ("a.spv", "RESULT=s"), ("rare.spv", rare)]);
    sandbox.run("compare a.dxbc a.spv --prove --timeout 10m").exits(0).says("proved");
    sandbox.run("compare a.dxbc rare.spv").exits(0);
    let seen = sandbox.run("compare a.dxbc rare.spv --prove --timeout 10m --json").exits(1).json();
    assert_eq!(seen["verdict"], "counterexample");
    assert_eq!((seen["inputs"][0].as_u64().unwrap() as u32).wrapping_mul(2_654_435_761), 77);
}
