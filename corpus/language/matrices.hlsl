// dialect: dxc2021
// inputs: 3
// right: 1434 76 55 4294967290
int n;
void swap(inout int2 a, inout int2 b) { int2 kept = a; a = b; b = kept; }
uint4 main() : SV_Target
{
    int3x2 m = { 4, 4, n, 7, 6, 4 };
    m[2].yx = m[2] * int2(1, n) + int2(2, 0);
    swap(m[0], m[2]);
    m._m10_m01 = m._12_21;
    // Rows: 12 3, 8 7, 4 4.
    int2x2 square = mul(transpose(m), m);
    int2 applied = mul(int3(1, 2, n), m);
    return uint4(square[0][0] * 6 + square._22 + 16, applied.x + applied.y + 7, dot(((int2x2)min(m * m / 16, 1))[n - 2], 20) + 15,
        (int)determinant(float3x3(1, 2, 3, 0, 1, n, 2, 0, 0)) - 12);
}
