// dialect: dxc2021
// contents: n = 3
// contents: start = 16777217 0.5 -3
// right: 67108873 33554448 2576980378 1069128090
cbuffer Inputs { uint n; double3 start; };
uint4 main() : SV_Target
{
    double values[3] = { start.x, start.y, start.z };
    double2 sum = 0;
    for (uint i = 0; i < n; i++) {
        if (values[i] < 0)
            values[i] = abs(values[i]) / 4;
        sum += double2(values[i], fma(values[i], start.y, (double)i));
    }
    uint low, high;
    asuint(n > 2 ? (double)0.1 : start.y, low, high);
    return uint4(sum * 4, low, high + (asdouble(0, 0x3ff00000u + n - 3) == 1.0));
}
