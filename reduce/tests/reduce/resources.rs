//! What resources, their contents and other stages shrink to.

use hlslsmith_hlsl::Dialect;
use hlslsmith_machine::Lane;

use crate::{lanes, on_one_line, reduce_with};

const PIXEL: &str = "// fill: 3
    // contents: maps (size 8x4x2, levels 2)
    // contents: point0 (address wrap)
    // contents: log (size 8)
    // inputs: 1
    // inputs: 2
    cbuffer Inputs : register(b0) { uint n; }
    Texture2DArray<float4> maps : register(t3, space1);
    StructuredBuffer<uint> table : register(t5);
    SamplerState point0 : register(s1);
    AppendStructuredBuffer<uint> log : register(u4);
    uint4 main(float4 position : SV_Position, float2 uv : TEXCOORD0, out uint extra : SV_Target1) : SV_Target
    {
        uint p = (uint)position.x + 8 * (uint)position.y;
        extra = table[p] + (uint)(16 * uv.x);
        if (p == 5) log.Append(n);
        return (uint4)(16 * maps.SampleLevel(point0, float3(0.3, 0.3, 1), 0, int2(1, 0)));
    }";

#[test]
fn only_the_resource_that_is_needed_stays() {
    let reduced = on_one_line(&reduce_with(PIXEL, 1, |text| text.contains("Texture")).text);
    assert!(
        reduced.contains("Texture2D<") && !reduced.contains("Sampler") && !reduced.contains("Buffer"),
        "{reduced}"
    );
    assert!(!reduced.contains("register") && !reduced.contains("TEXCOORD"), "{reduced}");
}

#[test]
fn the_one_word_that_matters_is_listed() {
    let shader = "StructuredBuffer<uint> table; uint main() : SV_Target { return table[2] != 0; }";
    let reads_one = |text: &str| {
        let is_one = |lane: &Lane| matches!(lane, Lane::Value([Some(1), ..]));
        text.contains("[2] != 0;")
            && text.contains("Buffer")
            && lanes(text, Dialect::Fxc).first().is_some_and(is_one)
    };
    let reduced = on_one_line(&reduce_with(shader, 1, reads_one).text);
    assert!(reduced.contains("// contents: a (size 3) = 0 0 1 "), "{reduced}");
}

#[test]
fn lanes_never_come_to_share_a_counter() {
    let reduced = reduce_with(PIXEL, 1, |text| text.contains(".Append("));
    assert!(reduced.text.contains("if ("), "{}", reduced.text);
}

#[test]
fn groups_and_stages_become_plain() {
    for shader in [
        "// groups: 2 3\n[numthreads(4, 2, 1)] void main(uint3 id : SV_GroupID) { while (id.x > 70) continue; }",
        "uint4 main(uint id : SV_VertexID, out float4 o : SV_Position) : COLOR { o = 0; while (id > 70) continue; return id; }",
    ] {
        let reduced = reduce_with(shader, 1, |text| text.contains("continue"));
        assert_eq!(on_one_line(&reduced.text), "void main() { while (0) continue; }");
    }
}
