// dialect: dxc2021
// inputs: 3 2.5
// right: 50 5 2 16
cbuffer Inputs { uint n; float x; };
uint4 main() : SV_Target
{
    min16int sum = -100;
    min16uint2 counts = 0;
    min16float total = x;
    for (min16uint i = 0; i < n; i++) {
        sum += (min16int)i * 50;
        counts[i & 1] += 1 << i;
        total = total * 2 - i;
    }
    return uint4(sum, counts, total);
}
