// proof: unknown
// unwind: 4
cbuffer Inputs : register(b0) { uint m, n, k; };
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint h = m;
    [loop] while (h != h + 1u)
        h += n;
    return h;
}
