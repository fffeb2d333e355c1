// DXC 1.9, SPIR-V: a wrong result. `inout` arguments are passed by reference.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-inout-aliased.hlsl
// Expected: (x + 5, x, 0, 0), as from fxc and DXIL. Actual: (x + 10, x + 5, 0, 0).
// Both copies end equal, so the order of copying them back cannot matter.
// check: --target dxc
// dialect: dxc2021
uint bump(inout uint a, inout uint b)
{
    a += 5u;
    uint seen = b;
    b += 5u;
    return seen;
}
uint4 main(float4 pos : SV_Position) : SV_Target
{
    uint v = (uint)pos.x;
    uint seen = bump(v, v);
    return uint4(v, seen, 0u, 0u);
}
