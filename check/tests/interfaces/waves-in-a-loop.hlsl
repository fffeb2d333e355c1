// proof: partial
// dialect: dxil2021
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    uint sum = 0u;
    for (uint i = 0u; i < data[id.x]; i++)
    {
        if (WaveIsFirstLane())
            continue;
        sum = sum * 3u + WaveActiveSum(i + id.x);
    }
    sums[id.x] = sum;
}
