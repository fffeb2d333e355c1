// Matrices of floats in both orders, read and written whole, by rows and by components, at run-time indices.
// inputs: 1 0 0 0  0x3f800000 0x40000000 0x40400000 0  0x40800000 0x40a00000 0x40c00000 0  0x40e00000 0x41000000 0x41100000 0  0x41200000 0x41300000 0x41400000 0
struct Item { float2x3 byColumn; row_major float2x3 byRow; float2x2 pair[2]; };
cbuffer Inputs : register(b0) { uint n; float3x2 tall; row_major float2x3 wide; };
RWStructuredBuffer<Item> items : register(u0);
[numthreads(2, 1, 1)]
void main(uint id : SV_GroupIndex)
{
    items[id].byColumn = wide * (id + 1);
    items[id].byRow = transpose(tall);
    items[id].byColumn[id] = mul(tall, wide)[n];
    items[id].byRow[n][id + 1] = items[id].byColumn[n - id][id];
    items[id].pair[id] = mul(wide, tall);
    items[id].pair[n - id] = transpose(items[id].pair[id]);
    items[id].pair[n][id].y = determinant(mul(items[id].byRow, tall) * 0.125);
}
