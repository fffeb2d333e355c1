// DXC 1.9, SPIR-V: a wrong result. A `[flatten]` switch repeats a body for each of its labels, which parts the lanes of a wave operation in it.
// Command:  dxc -T cs_6_0 -spirv -fvk-use-dx-layout -fspv-target-env=vulkan1.3 -fspv-enable-maximal-reconvergence -Fc a.txt dxc-flattened-switch-splits-wave.hlsl
// Expected: one operation for both threads, as from DXIL. Actual: one for each.
// check: --target dxc
// inputs:
// contents: a (size 2x1) = 0
// dialect: dxc2021
RWTexture2D<int4> a;
[numthreads(2, 1, 1)]
void main(uint b : SV_GroupThreadID)
{
    [flatten] switch (b) {
    default:
    case 0:
        a[int2(b + WaveActiveBitAnd(b), 0)]++;
    }
}
