// proof: counterexample
RWStructuredBuffer<uint4> results : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
#ifdef COMPILED
    results[id.x].y = results[id.x].z == 0x31415926u ? 2u : 1u;
#else
    results[id.x].y = 1u;
#endif
}
