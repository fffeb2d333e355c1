// groups: 2 3 1
// Several groups of more than 64 threads, and every number that a thread has.
RWStructuredBuffer<uint3> result : register(u0);

[numthreads(8, 5, 2)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint3 local : SV_GroupThreadID, uint index : SV_GroupIndex)
{
    uint place = (group.y * 2 + group.x) * 80 + index;
    result[place] = id;
    for (uint i = 0; i < local.y; i++)
        result[place] += local.zxy + group;
}
