// proof: proved
// unwind: 2
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main() : SV_Target
{
    uint h = k, i = 0u;
#ifndef COMPILED
    [loop] for (; i < n; i++)
        h = h * 31u + (i == 0u ? m : i);
#else
    if (n != 0u) {
        h = h * 31u + m;
        [loop] for (i = 1u; i < n; i++)
            h = h * 31u + i;
    }
#endif
    return uint4(h, i, 0u, 0u);
}
