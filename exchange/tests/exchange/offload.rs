//! The format of LLVM's offload-test-suite.

use super::*;

const TEST: &str = "#--- source.hlsl
StructuredBuffer<float> In[2] : register(t1, space2);
RWStructuredBuffer<float> Out : register(u0);
[numthreads(1, 1, 1)]
void start(uint3 id : SV_GroupID) { Out[id.x] = In[1][id.x] * SCALE; }
//--- pipeline.yaml
---
Shaders: [{ Stage: Compute, Entry: start }]
DispatchParameters: { DispatchGroupCount: [3, 1, 1] }
Buffers:
  - { Name: In, Format: Float32, ArraySize: 2, Data: [[0, 0, 0], [0x1.8p0, -0,, inf]] }
  - { Name: Out, Format: Float32, FillSize: 16, FillValue: 7 }
  - { Name: Wanted, Format: Float32, Data: [3, -0.0, .inf, 7] }
Results:
  - { Result: One, Rule: BufferExact, Actual: Out, Expected: Wanted }
DescriptorSets:
  - Resources:
    - { Name: In, Kind: StructuredBuffer, DirectXBinding: { Register: 1, Space: 2 } }
    - { Name: Out, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }
...
#--- end
# RUN: split-file %s %t
# RUN: %dxc_target -T cs_6_0 -D SCALE=2 \\
# RUN:   -Fo %t.o %t/source.hlsl
# RUN: %offloader %t/pipeline.yaml %t.o
";

#[test]
fn results_are_compared_by_their_rule() {
    assert_outcomes(TEST, &[PASSED]);
    let near = TEST.replace("[3, -0.0", "[3.0000005, 0");
    for (rule, outcome) in [
        ("BufferExact", (Failed, "the reference gives 3.0, not 3.0000005, at value 0 in `Out`")),
        ("BufferFloatULP, ULPT: 1", (Failed, "at value 0")),
        ("BufferFloatULP, ULPT: 2", PASSED),
        ("BufferFloatEpsilon, Epsilon: 1e-7", (Failed, "at value 0")),
        ("BufferFloatEpsilon, Epsilon: 1e-6", PASSED),
    ] {
        assert_outcomes(&near.replace("BufferExact", rule), &[outcome]);
    }
}

#[test]
fn directives_decide_what_is_run_and_what_may_fail() {
    let wrong = TEST.replace("SCALE=2", "SCALE=3");
    for (test, directive, outcome) in [
        (TEST, "REQUIRES: SM_6_6 && (!Vulkan || Other)", PASSED),
        (TEST, "REQUIRES: SM_6_0, Int64, Other", (Skipped, "requires `Other`")),
        (TEST, "UNSUPPORTED: Metal || DirectX", (Skipped, "unsupported on")),
        (TEST, "XFAIL: DXC", PASSED),
        (&wrong, "XFAIL: Clang || DXC && Vulkan", (Failed, "gives 4.5")),
        (&wrong, "XFAIL: DXC && DirectX", (Skipped, "known to fail")),
    ] {
        assert_outcomes(&format!("{test}# {directive}"), &[outcome]);
    }
}

#[test]
fn a_skip_names_the_feature() {
    for (old, new, feature) in [
        ("* SCALE", "* QuadAny(true)", "wave operations after shader model 6.6 (`QuadAny`) (line 5)"),
        ("cs_6_0", "ms_6_5", "mesh shaders"),
        ("Buffers:", "PushConstants: []\nBuffers:", "push constants"),
    ] {
        assert_outcomes(&TEST.replace(old, new), &[(Skipped, feature)]);
    }
    let unchecked = TEST.replace("Results:", "Other:");
    assert_outcomes(&unchecked, &[PASSED]);
    assert_outcomes(
        &unchecked.replace(".yaml %t.o", ".yaml %t.o | FileCheck %s"),
        &[(Skipped, "`CHECK` lines")],
    );
}

#[test]
fn a_broken_file_is_an_error_with_its_place() {
    for (old, new, expected) in [
        ("BufferExact", "Exactly", "line 15"),
        ("Actual: Out", "Actual: Gone", "no buffer `Gone`"),
        ("FillSize: 16", "FillSize: 99999999999", "more than 16777216 bytes"),
        ("FillValue: 7", "FillValue: seven", "`seven` is not a number"),
        ("#--- end", "#--- end\n# XFAIL: (DXC", "expected `)`"),
        ("RUN", "WALK", "no `RUN:` line"),
    ] {
        let error =
            format!("{:#}", run("a.test", &TEST.replace(old, new), &Settings::default()).unwrap_err());
        assert!(error.starts_with("a.test") && error.contains(expected), "{error}");
    }
}
