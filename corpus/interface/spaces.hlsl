// profile: cs_5_1
// Register spaces, and arrays of resources that are indexed at run time.
struct Choice { uint first; uint4 steps[2]; };
ConstantBuffer<Choice> choice : register(b2, space1);
ConstantBuffer<Choice> others[2] : register(b0, space3);
StructuredBuffer<uint> tables[3] : register(t4, space2);
RWByteAddressBuffer result : register(u1, space1);

[numthreads(8, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    uint sum = 0;
    for (uint i = 0; i < (choice.first & 3) + 2; i++)
        sum = sum * 3 + tables[i % 3][index] + others[i & 1].steps[index & 1].z;
    result.Store(4 * index, sum);
}
