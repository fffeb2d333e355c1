// proof: counterexample
// dialect: dxil2021
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    uint sum = 0u;
    bool takes_part = data[id.x] != 0x31415926u;
#ifdef COMPILED
    uint all = WaveActiveSum(1u);
    if (takes_part)
        sum = all;
#else
    if (takes_part)
        sum = WaveActiveSum(1u);
#endif
    sums[id.x] = sum;
}
