// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = (uint)position.y;
    for (uint i = 0u; i < m; i++) {
        uint j = n;
        while (j-- != 0u) {
            h = h * 31u + i * j;
            if (h % 7u == 3u)
                break;
            if (h % 11u == 5u)
                return h;
            if (h == k)
                discard;
        }
        h ^= j;
    }
    return h;
}
