cbuffer constants : register(b0) { uint4 u[2]; };

static uint calls = 0;

uint search(uint n, inout uint steps)
{
    calls++;
    for (uint i = 0; i < 6; i++)
    {
        steps += i;
        if ((n >> i & 3) == 3)
            return i;
    }
    return 9;
}

uint4 main(float4 position : SV_Position) : SV_Target
{
    uint lane = (uint)position.x + (uint)position.y * 8, hash = u[0].x, steps = 0, x = 0;
    do
    {
        if ((x + lane) % 3 == 0)
            continue;
        uint found = search(lane + x, steps);
        switch (found)
        {
        case 0:
            hash ^= 5;
        default:
            hash *= 3;
            break;
        case 1:
        case 2:
            continue;
        case 4:
            if (lane > 50)
                discard;
            break;
        }
        while (true)
        {
            hash += x;
            if (hash % 4 != 1 || x % 4 == 0)
                break;
        }
        if (hash % 11 == 0)
            return uint4(hash, 1, 2, 3);
    } while (x++ < (u[0].y & 7));
    return uint4(hash, steps, x, calls);
}
