// inputs: 5 3 2 9
// inputs: 0 1 0xffffffff 7
cbuffer Inputs : register(b0) { uint4 u; };
RWStructuredBuffer<uint4> results : register(u0);

[numthreads(8, 8, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    results[index] = u + id.xyxy;
    uint trips = 0;
    [loop] while (trips++ < id.x)
    {
        results[index] = results[index].yzwx * 3 + trips;
        if (results[index].x % 5 == 2)
            return;
    }
    results[index] ^= countbits(index) << 8 | firstbithigh(index + 1);
}
