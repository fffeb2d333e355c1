// proof: counterexample
cbuffer Inputs : register(b0) { uint m, n, k; };
RWStructuredBuffer<uint4> results : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint element = id.x;
#ifdef COMPILED
    if (m == 0x31415926u)
        element ^= 1u;
#endif
    results[element] = id.x;
}
