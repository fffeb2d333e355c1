// proof: counterexample
// groups: 3 1 1
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
#ifdef COMPILED
    sums[id.x] = group.x == 2u && data[id.x] == 0x31415926u;
#else
    sums[id.x] = data[0] * 0u;
#endif
}
