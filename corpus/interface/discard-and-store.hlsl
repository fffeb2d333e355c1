// What a pixel stores before `discard` stays, and what it would store afterwards is dropped.
RWStructuredBuffer<uint2> trace : register(u1);

uint4 main(float4 position : SV_Position) : SV_Target
{
    uint x = position.x, y = position.y, index = 8 * y + x;
    for (uint i = 0; i < 4; i++)
    {
        trace[index].x += i;
        if (i == x)
            discard;
        trace[index].y += i;
    }
    return index;
}
