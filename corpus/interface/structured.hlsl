// Structured buffers of structs, read and written in a loop.
struct Item { uint key; float3 place; int2 range; uint history[3]; };
StructuredBuffer<Item> items : register(t2);
RWStructuredBuffer<Item> copies : register(u1);
RWStructuredBuffer<uint> sums : register(u3);

[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Item own = items[id.x];
    for (uint i = 0; i < (id.x & 3); i++)
    {
        if (items[id.x + i].key & 1)
            continue;
        own.range += items[i].range.yx;
        sums[id.x] += items[id.x].history[i];
    }
    own.place = own.place.zxy;
    copies[id.x] = own;
    copies[id.x].history[id.x % 3] = id.x;
}
