// dialect: dxc2021
// inputs: 1 0 0 0  0x3f800000 0x40000000 0 0  0x40400000 0x40800000 0 0  0x40a00000 0x40c00000 0 0  7 8 0 0  9 10 0 0  11 12 13 0  14 15 0 0  16 17
// contents: items = 0x41a00000 0x41a80000 0x41b00000 0x41b80000  24 25 26 27
// right: 6 10131500 2225 5
struct Item { float2x2 byColumn; row_major uint2x2 byRow; };
cbuffer Inputs {
    uint n;
    float2x3 wide;
    row_major uint3x2 stated;
    uint after;
#pragma pack_matrix(row_major)
    uint2x2 packed;
};
StructuredBuffer<Item> items;
uint4 main() : SV_Target
{
    float3 row = wide[n];
    Item item = items[0];
    return uint4(row.z, 1000000 * stated[n].y + 10000 * after + 100 * packed[0][n],
        100 * items[0].byColumn[0][n] + item.byRow._12, wide._13);
}
