// The solver has to factor a word, so multiplication cannot stay uninterpreted.
// proof: counterexample
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
#ifdef COMPILED
    if (m * n == 0x0badf00du && m > 1u && n > 1u)
        return 0u;
#endif
    return 1u;
}
