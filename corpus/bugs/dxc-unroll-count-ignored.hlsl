// DXC 1.9, SPIR-V: a wrong result. The n of `[unroll(n)]` is ignored.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-unroll-count-ignored.hlsl
// Expected: 3, as from fxc and DXIL. Actual: x + 5.
// check: --target dxc
// dialect: dxc2021
uint4 main(float4 pos : SV_Position) : SV_Target
{
    uint bound = (uint)pos.x + 5u;
    uint trips = 0u;
    [unroll(3)] for (uint i = 0u; i < bound; i++)
        trips++;
    return uint4(trips, 0u, 0u, 0u);
}
