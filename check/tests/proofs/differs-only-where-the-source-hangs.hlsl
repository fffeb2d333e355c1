// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
#ifndef COMPILED
    [loop] while (m == 5u) {}
#endif
    return n;
}
