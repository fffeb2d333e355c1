// inputs: 1 0x40400000
uint first; float third;
float2 main(float4 p : SV_Position) : SV_Target
{
    float a[4] = { 1, 2, 3, 4 };
    clip(p.y - 2);
    return float2(a[first + (uint)p.x], 1 / third);
}
