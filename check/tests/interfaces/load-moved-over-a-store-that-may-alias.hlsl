// proof: counterexample
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    uint a = data[0] == 0x31415926u ? 0u : 1u, before = sums[id.x * 4u];
    sums[id.x * 4u + a] = 0x100u;
#ifdef COMPILED
    sums[id.x * 4u + 2u] = before;
#else
    sums[id.x * 4u + 2u] = sums[id.x * 4u];
#endif
}
