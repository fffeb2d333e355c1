// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = m + (uint)position.x;
    [unroll] for (uint i = 0u; i < 6u; i++) {
        [flatten] if ((h & 2u) == 0u)
            h = h * 31u + n / (i + 1u);
        if (h % 5u == 1u)
            break;
        h += i;
    }
    return uint4(h, i, 0u, 0u);
}
