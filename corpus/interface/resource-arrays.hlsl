// Arrays of resources with constant indices, and resources as parameters.
Texture2D<uint> maps[3] : register(t1);
RWStructuredBuffer<uint> results[2] : register(u2);

void add(RWStructuredBuffer<uint> sums, Texture2D<uint> map, uint2 place)
{
    for (uint i = 0; i <= place.y; i++)
        sums[place.x + 4 * place.y] += map[uint2(place.x, i)];
}

[numthreads(4, 4, 1)]
void main(uint3 id : SV_GroupThreadID)
{
    add(results[1], maps[2], id.xy);
    add(results[0], maps[0], id.xy);
}
