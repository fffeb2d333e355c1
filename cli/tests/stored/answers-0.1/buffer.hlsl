cbuffer Inputs : register(b0) { uint limit; float scale; int2 pair; };
RWStructuredBuffer<uint4> results : register(u0);
[numthreads(4, 3, 1)] void main(uint id : SV_GroupIndex)
{
    for (uint i = 0; i < (limit & 3); i++)
        results[id] += uint4(i, asuint(scale), pair);
}
