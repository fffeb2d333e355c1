// proof: partial
// dialect: dxil2021
RWStructuredBuffer<uint> sums : register(u0);
StructuredBuffer<uint> data : register(t0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    for (uint i = 0u; i < data[0]; i++) {
        uint own = data[id.x] + i;
        InterlockedAdd(sums[own & 3u], own);
    }
}
