// inputs: 5 3 2 9 1 8 7 6 -7 3 -100 4
// inputs: 2 0 0x80000000 1 4 4 4 4 50 -6 13 -1
cbuffer Inputs : register(b0) { uint4 u[2]; int4 s; };

uint4 main(float4 position : SV_Position) : SV_Target
{
    uint2 p = position.xy;
    uint2 history[3] = {p, u[0].yz, u[p.x & 1].wx};
    int total = s.x / s.y + abs(s.z - (int)p.x) % 7;
    [loop] for (uint i = 0; i < u[0].x; i++)
    {
        if (i == p.y)
            continue;
        switch ((i + p.x) & 3)
        {
        case 0:
        case 2:
            history[i % 3] += history[p.y % 3].yx * 3;
            break;
        default:
            total -= total >> 1;
            break;
        }
        if (history[0].x == 7)
            discard;
    }
    int scaled = floor(-position.x * 1.5) + max(position.y, 2.0);
    return uint4(history[p.x % 3], total, any(p == 3) ? scaled : -scaled);
}
