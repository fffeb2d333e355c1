// proof: counterexample
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h;
#ifdef COMPILED
    if (m != 0x31415926u)
#endif
    h = 0u;
    return h;
}
