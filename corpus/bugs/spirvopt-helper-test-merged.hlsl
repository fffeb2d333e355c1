// spirv-opt 2026.4, as DXC 1.9 runs it: a wrong result. Two calls of `IsHelperLane` are merged across a `discard`.
// Command:  dxc -T ps_6_0 -spirv -fspv-target-env=vulkan1.3 -Fo a.spv spirvopt-helper-test-merged.hlsl
// Expected: 1 in the first row, as from DXIL. Actual: 0.
// check: --target dxc
// dialect: dxc2021
// profile: ps_6_0
int main(float4 a : SV_Position) : SV_Target
{
    int b = a.y;
    if (b + IsHelperLane())
        discard;
    return QuadReadAcrossY(IsHelperLane());
}
