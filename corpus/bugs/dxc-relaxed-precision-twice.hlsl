// DXC 1.9, SPIR-V: invalid output. Unrolling gives a value of minimum precision `RelaxedPrecision` twice.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-relaxed-precision-twice.hlsl
// Expected: valid code, as for DXIL. Actual: "decorated with RelaxedPrecision multiple times".
// check: --target dxc
// inputs: 0
// dialect: dxc2021
int a;
int main() : SV_Target
{
    min16uint b = 0, c = 0;
    [unroll] while (c++ < 2)
        if (a)
            b++;
    return b;
}
