// DXC 1.9, DXIL: a wrong result. A float is taken to be zero where its conversion to `int` is.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-float-tested-by-its-integer.hlsl
// Expected: 0, as for SPIR-V. Actual: 1.
// check: --target dxc-dxil
// inputs: 0x3f000000
// dialect: dxil2021
float a;
int main() : SV_Target
{
    int b = 0, c = a;
    while (b++ < 1) {
        if (c)
            continue;
        if (a)
            break;
        if (a)
            continue;
        c++;
        break;
    }
    return c;
}
