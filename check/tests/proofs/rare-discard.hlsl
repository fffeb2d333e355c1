// proof: counterexample
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
#ifdef COMPILED
    if (m == 0x31415926u)
        discard;
#endif
    return n;
}
