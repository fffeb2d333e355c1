// dialect: dxc2021
// inputs: 3
// right: 1434 76 55 4294967290
int n;
void swap(inout int2 a, inout int2 b) { int2 kept = a; a = b; b = kept; }
uint4 main() : SV_Target
{
    int3x2 m = { 1, 2, 3, 4, 5, 6 };
    int i = 0;
    do {
        m[i][i & 1] += n;
        if (i == 1)
            continue;
        m[i].yx = m[i] * int2(1, 2);
    } while (++i < n);
    // Rows: 4 4, 3 7, 12 8.
    swap(m[0], m[n - 1]);
    m._m10_m01 = m._12_21;
    // Rows: 12 3, 8 7, 4 4.
    int2x2 square = mul(transpose(m), m);
    int2 applied = mul(int3(1, 2, n), m);
    float2x3 spread = 0;
    spread[n - 2] = n;
    spread[n - 3][n - 1] = spread[1].y * 2;
    return uint4(square[0][0] * 6 + square._22 + spread._13 + 10, applied.x + applied.y + 7, dot(((int2x2)min(m * m / 16, 1))[1], 20) + 15,
        (int)determinant(float3x3(1, 2, 3, 0, 1, n, 2, 0, 0)) - 12);
}
