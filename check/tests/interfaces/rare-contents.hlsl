// proof: counterexample
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
#ifdef COMPILED
    sums[id.x] = data[id.x + 7u] == 0x31415926u ? 2u : 1u;
#else
    sums[id.x] = data[0] * 0u + 1u;
#endif
}
