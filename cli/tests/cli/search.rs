//! A shader that states no inputs gets such as reach its code.

use serde_json::json;

use crate::sandbox::Sandbox;

const FOG: &str = r#"#include "fog.hlsli"
cbuffer Frame : register(b0) { float3 tint; };
cbuffer Mode : register(b1) { uint mode; float depth; };
float4 main(float2 uv : TEXCOORD) : SV_Target
{
    float3 c = normalize(tint) * uv.x;
    if (mode == 1234)
        c *= fog(depth);
    if (depth > 700.0)
        c += SHIFT;
    if (mode * mode == 2)
    {
        c = 0;
        discard;
    }
    return float4(c, 1);
}
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("fog.hlsli", "float unused() { return 1; }\nfloat fog(float d)\n{\n    if (d * d < 0)\n        return 0;\n    return 0.7;\n}\n");
    sandbox.write("case.hlsl", FOG);
    sandbox
}

#[test]
fn rare_branches_are_reached_and_the_rest_is_named() {
    let sandbox = sandbox();
    let seen = sandbox.run("check case.hlsl -D SHIFT=0.1 --json").exits(0).json();
    assert_eq!(
        seen["unreached"],
        json!([{ "file": "case.hlsl", "lines": [13, 14] }, { "file": "fog.hlsli", "lines": [5] }])
    );
    // The fill of zeros gives NaNs.
    assert!(seen["skipped"].as_u64().unwrap() * 10 <= seen["compared"].as_u64().unwrap(), "{seen}");
    sandbox
        .run("check case.hlsl -D SHIFT=0.1")
        .says("never ran: lines 13-14\n")
        .says("never ran: line 5 of fog.hlsli");
}

#[test]
fn a_difference_behind_such_a_branch_replays_from_its_inputs() {
    let sandbox = sandbox();
    sandbox.script("mock", r#""$HLSLSMITH" compile "$1" -D SHIFT=0.1 --emit tpf -o "$2""#);
    sandbox.write("case.hlsl", format!("#ifndef SHIFT\n#define SHIFT 0.2\n#endif\n{FOG}"));
    let check = "check case.hlsl --json --compile-cmd './mock {in} {out}'";
    let seen = sandbox.run(check).exits(1).json();
    let words: Vec<_> = seen["inputs"].as_array().unwrap().iter().map(ToString::to_string).collect();
    let (fill, contents) = (&seen["fill"], seen["contents"][0].as_str().unwrap());
    let header = format!("// inputs: {}\n// fill: {fill}\n// contents: {contents}\n", words.join(" "));
    sandbox.write("case.hlsl", header + &sandbox.read("case.hlsl"));
    assert_eq!(sandbox.run(check).exits(1).json()["expected"], seen["expected"]);
}

#[test]
fn what_the_header_gives_is_left_alone() {
    let sandbox = sandbox();
    sandbox.write("case.hlsl", format!("// contents: mode = 3\n{FOG}"));
    let seen = sandbox.run("check case.hlsl -D SHIFT=0.1 --json").exits(0).json();
    assert_eq!(seen["unreached"][0]["lines"], json!([9, 14, 15]));
}

#[test]
fn what_is_undefined_in_an_intrinsic_is_placed_at_its_call() {
    let sandbox = Sandbox::new();
    sandbox.write("case.hlsl", "float main() : SV_Target\n{\n    float x;\n    return lerp(x, 1, 0.3);\n}\n");
    sandbox.run("check case.hlsl").exits(3).says("line 4: uses a value that was never set");
}

/// The verdict on code that was compiled with another value of `K`.
fn with_another_constant(text: &str, [right, wrong]: [&str; 2]) -> serde_json::Value {
    let sandbox = Sandbox::new();
    sandbox.script("mock", &format!(r#""$HLSLSMITH" compile "$1" -D K={wrong} --emit tpf -o "$2""#));
    sandbox.write("case.hlsl", format!("#ifndef K\n#define K {right}\n#endif\n{text}"));
    sandbox.run("check case.hlsl --json --compile-cmd './mock {in} {out}'").json()["verdict"].clone()
}

#[test]
fn a_threshold_is_tried_from_close_by() {
    let text = "float limit; float4 main() : SV_Target { return limit > K ? 1 : 2; }";
    assert_eq!(with_another_constant(text, ["37.3", "37.3"]), "agree");
    assert_eq!(with_another_constant(text, ["37.3", "37.7"]), "wrong-result");
    assert_eq!(with_another_constant(text, ["37.3", "36.9"]), "wrong-result");
}

#[test]
fn the_number_of_a_group_is_not_always_zero() {
    let text = "RWTexture2D<uint> o; [numthreads(4, 4, 1)]
        void main(uint2 id : SV_DispatchThreadID, uint2 group : SV_GroupID) { o[id] = group.y * K; }";
    assert_eq!(with_another_constant(text, ["3", "3"]), "agree");
    assert_eq!(with_another_constant(text, ["3", "5"]), "wrong-result");
}
