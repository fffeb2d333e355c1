// DXC 1.9, SPIR-V: a wrong result. A condition that ends in a constant after a comma loses its side effect.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-comma-condition.hlsl
// Expected: 1, as from fxc and DXIL. Actual: 0.
// check: --target dxc
// dialect: dxc2021
int main() : SV_Target
{
    int a = 0;
    if (a++, 0)
        ;
    return a;
}
