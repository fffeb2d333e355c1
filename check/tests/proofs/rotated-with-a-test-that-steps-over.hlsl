// proof: bounded 2
// unwind: 2
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main() : SV_Target
{
    uint h = k, i = 0u;
#ifndef COMPILED
    [loop] for (; i < n; i += 1u + (i == 100000u))
        h = h * 31u + i;
#else
    if (n != 0u) {
        [loop] do {
            h = h * 31u + i;
            i += 1u + (i == 100000u);
        } while (i != n);
    }
#endif
    return uint4(h, i, 0u, 0u);
}
