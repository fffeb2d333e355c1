// proof: counterexample
// inject: do-while-continue
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = (uint)position.x, x = 0u;
    do {
        h = h * 31u + x;
        if ((h & 4u) != 0u)
            continue;
        h += n;
    } while (x++ < m);
    return uint4(h, x, 0u, 0u);
}
