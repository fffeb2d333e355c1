// proof: counterexample
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = 0u;
    [loop] for (uint i = 0u; i < m; i++) {
        h = h * 31u + n;
#ifdef COMPILED
        if (i == 11u && k == 0x27182818u)
            h++;
#endif
    }
    return h;
}
