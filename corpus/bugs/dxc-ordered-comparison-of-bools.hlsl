// DXC 1.9, SPIR-V: invalid output. `<` on two `bool`s becomes the integer instruction `OpULessThan`.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-ordered-comparison-of-bools.hlsl
// Expected: valid code. Actual: "Expected operands to be scalar or vector int", from its own validator.
// check: --target dxc
// inputs: 0
// dialect: dxc2021
int a;
int main() : SV_Target
{
    return !a < false;
}
