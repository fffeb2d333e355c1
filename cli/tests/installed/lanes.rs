//! Waves, helper lanes, shared memory and atomics in the code of Microsoft's compilers, and in ours before spirv-val.

use serde_json::{Value, json};

use crate::sandbox::lanes;

const WITHOUT_WAVES: [&str; 4] = ["atomics", "helpers", "levels", "shared"];
const WITH_WAVES: [&str; 4] = ["quads", "sets", "uniform-waves", "waves"];

fn judged(text: &str, target: &str) -> Value {
    let sandbox = crate::sandbox();
    sandbox.write("case.hlsl", text);
    sandbox.run(&format!("check case.hlsl --target {target} --json")).json()
}

#[track_caller]
fn assert_agrees(text: &str, target: &str) {
    let judgement = judged(text, target);
    assert_eq!(
        (&judgement["verdict"], &judgement["skipped"]),
        (&json!("agree"), &json!(0)),
        "{target}: {judgement}\n{text}"
    );
}

#[test]
fn each_reader_agrees_with_the_reference() {
    for target in ["dxc-dxil", "dxc", "builtin"] {
        WITHOUT_WAVES.iter().chain(&WITH_WAVES).for_each(|name| assert_agrees(&lanes(name), target));
    }
    WITHOUT_WAVES.iter().for_each(|name| assert_agrees(&lanes(name), "fxc"));
}

#[test]
fn dxil_runs_what_is_outside_a_natural_loop_after_it() {
    assert_agrees(&lanes("waterfall"), "dxc");
    assert_eq!(judged(&lanes("waterfall"), "dxc-dxil")["verdict"], "wrong-result");
    // Before a `break`, DXC keeps the operation in the loop by a false edge.
    let kept = lanes("waterfall").replace("for (;;) {", "uint count; for (;;) {").replace(
        "return WaveActiveCountBits(true);\n    }",
        "{ count = WaveActiveCountBits(true); break; } } return count;",
    );
    assert_agrees(&kept, "dxc-dxil");
}

#[test]
fn atomics_may_have_64_bits() {
    let text = "groupshared uint64_t sum; RWStructuredBuffer<int64_t> least;
        [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
            if (i == 0) sum = 0;
            GroupMemoryBarrierWithGroupSync();
            InterlockedAdd(sum, (uint64_t)i << 31);
            GroupMemoryBarrierWithGroupSync();
            InterlockedMin(least[0], -(int64_t)(sum + i));
        }";
    ["dxc-dxil", "dxc"].into_iter().for_each(|target| assert_agrees(text, target));
}

#[test]
fn a_compute_shader_has_quads_too() {
    for threads in ["4, 4, 1", "16, 1, 1"] {
        let text = format!(
            "RWStructuredBuffer<uint4> o; [numthreads({threads})] void main(uint i : SV_GroupIndex)
            {{ o[i] = uint4(ddx_fine((float)(i * i)), ddy_fine((float)(i * i)), QuadReadAcrossY(i), 0); }}"
        );
        ["dxc-dxil", "dxc", "builtin"].into_iter().for_each(|target| assert_agrees(&text, target));
    }
}
