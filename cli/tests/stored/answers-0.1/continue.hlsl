// inputs: 7
// inputs: 0xffffffff
uint start;
uint main(float4 position : SV_Position) : SV_Target
{
    uint trips = 0;
    do {
        if (++trips == ((uint)position.x & 1))
            continue;
    } while (false);
    return start + trips;
}
