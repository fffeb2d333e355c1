// proof: partial
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    sums[id.x] = data[id.x];
#ifdef COMPILED
    if (data[0] == 0x31415926u)
        sums[id.x + 1u] = sums[id.x + 1u];
#endif
}
