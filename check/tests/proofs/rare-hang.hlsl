// The outputs never differ, but the compiled code does not always end.
// proof: counterexample
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
#ifdef COMPILED
    [loop] while (m == 0x31415926u) {}
#endif
    return n;
}
