// DXC 1.9, SPIR-V: invalid output. A value that is `precise` on two counts gets `NoContraction` twice.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-precise-decorated-twice.hlsl
// Expected: valid code, as from DXIL. Actual: spirv-val refuses the second decoration.
// check: --target dxc
// dialect: dxc2021
int main() : SV_Target
{
    precise int a, b = 0;
    while (b++ < 1)
        ;
    return a = mad(2, b, 0);
}
