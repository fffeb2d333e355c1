// DXC 1.9, SPIR-V: a wrong result. A store to two components of a buffer element loads and stores all four, and races with another thread.
// Command:  dxc -T cs_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-whole-vector-store.hlsl
// Expected: (11, 11, 22, 22), as from fxc. Actual: a race.
// check: --target dxc
// dialect: dxc2021
RWStructuredBuffer<uint4> results : register(u0);
[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x == 0u) results[0].xy = 11u;
    else results[0].zw = 22u;
}
