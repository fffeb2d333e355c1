// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
#ifdef COMPILED
    return uint4(m * (n + k), (m | n) - (m & n), m >= 4u, (float)(k & 7u) * 2.0);
#else
    return uint4(m * n + k * m, m ^ n, 3u < m, (float)(k & 7u) * 8.0 / 4.0);
#endif
}
