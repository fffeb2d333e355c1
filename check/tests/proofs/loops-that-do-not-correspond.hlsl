// proof: bounded 4
// unwind: 4
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = 0u;
#ifdef COMPILED
    h = m * n;
#else
    [loop] for (uint i = 0u; i < m; i++)
        h += n;
#endif
    return h;
}
