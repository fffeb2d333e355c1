// A discarded pixel still feeds the derivatives of its quad, and writes nothing.
RWStructuredBuffer<uint> marks : register(u1);

uint4 main(float4 at : SV_Position) : SV_Target
{
    uint x = at.x, y = at.y;
    if ((x + y * 3) % 5 == 0) discard;
    marks[x + 8 * y] = 7;
    float square = x * x + x * y;
    return float4(ddx_fine(square), ddy_fine(square), ddx(at.x * 3), fwidth(at.x + at.y * 2)) + 1;
}
