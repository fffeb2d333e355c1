// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint table[3] = { n, k, 7u };
#ifdef COMPILED
    return m < 3u ? table[min(m, 2u)] : 99u;
#else
    return table[m];
#endif
}
