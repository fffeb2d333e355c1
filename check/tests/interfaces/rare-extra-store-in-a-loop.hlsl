// proof: counterexample
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    [loop] for (uint i = 0u; i < data[0]; i++) {
        sums[id.x] += i;
#ifdef COMPILED
        if (data[1] == 0x31415926u && i == 1u)
            sums[id.x + 64u] = 0x100u;
#endif
    }
}
