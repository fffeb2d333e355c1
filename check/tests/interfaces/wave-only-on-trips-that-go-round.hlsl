// proof: partial
// dialect: dxil2021
uint n;
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    uint sum = id.x;
    for (uint i = 0u; i < n; i++)
        sum += WaveActiveSum(sum);
    sums[id.x] = sum;
}
