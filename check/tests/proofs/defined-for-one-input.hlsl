// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint table[1] = { n };
    return table[m - 0x31415926u];
}
