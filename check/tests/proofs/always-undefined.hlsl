// proof: unknown
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint table[2] = { n, k };
    return table[m | 2u];
}
