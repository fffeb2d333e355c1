// proof: counterexample
// dialect: dxil2021
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    uint sum = 0u;
    uint own = data[id.x];
#ifdef COMPILED
    own += data[id.x] == 0x31415926u ? 1u : 0u;
#endif
    sum = WaveActiveSum(own);
    sums[id.x] = sum;
}
