// proof: counterexample
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = m * 31u + n;
#ifdef COMPILED
    if (h == 0x6b43a9b5u && position.x == 5.5 && position.y == 6.5)
        h++;
#endif
    return h;
}
