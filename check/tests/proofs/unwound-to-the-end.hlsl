// No input runs further, so unwinding is a proof.
// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = 0u;
#ifdef COMPILED
    h = (m & 3u) * 5u;
#else
    [loop] for (uint i = 0u; i < (m & 3u); i++)
        h += 5u;
#endif
    return h;
}
