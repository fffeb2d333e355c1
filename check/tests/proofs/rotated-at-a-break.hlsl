// proof: proved
// unwind: 2
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main() : SV_Target
{
    uint h = k, i = 0u;
#ifndef COMPILED
    [loop] while (true) {
        h ^= m;
        if (i++ >= n)
            break;
        h = h * 31u + i;
    }
#else
    h ^= m;
    if (i++ < n) {
        [loop] do {
            h = h * 31u + i ^ m;
        } while (i++ < n);
    }
#endif
    return uint4(h, i, 0u, 0u);
}
