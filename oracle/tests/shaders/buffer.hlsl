cbuffer constants : register(b0) { uint4 u[2]; };
RWStructuredBuffer<uint4> results : register(u0);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    results[id.x] = u[id.x & 1];
    for (uint i = 0; i < index % 5; i++)
    {
        results[index][i] += results[id.x].w * 3 + i;
        if (results[index].y % 7 == 2)
            return;
    }
    results[id.x].zx = results[id.x].xy;
}
