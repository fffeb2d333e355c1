// dialect: dxc2021
// inputs: 1 0 0 0  0x3f800000 0x40000000 0x40400000 0  0x40800000 0x40a00000 0x40c00000 0  0x3f800000 0x40000000 0 0  0x40400000 0x40800000 0 0  0x40a00000 0x40c00000
// right: 4964 129 3579 2356
cbuffer Inputs {
    uint n;
    float3x2 byColumn;
    row_major float3x2 byRow;
};
static const float2x2 turns[2] = { 1, 0, 0, 1, 0, 1, -1, 0 };
void twice(inout float2 row) { row *= 2; }
uint4 main() : SV_Target
{
    float2x2 square = mul(transpose(byColumn), byRow);
    float3x2 local = byRow * 0.5;
    twice(local[2]);
    float3x3 wide = mul(local, transpose(byColumn));
    wide._m00_m11 += float2(1, 2);
    return uint4(dot(mul(square, turns[n])[n], float2(-1, 100)), determinant(wide), dot(mul(byColumn, byRow[n]), float3(1, 10, 100)),
        mul(float3(1, 2, 3), local).y * 100 + byColumn._22 * 10 + byRow[2][n]);
}
