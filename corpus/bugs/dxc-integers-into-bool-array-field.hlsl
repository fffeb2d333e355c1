// DXC 1.9, SPIR-V: invalid output. A flat initialiser for an array of `bool` in a struct compares values that are no integers.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-integers-into-bool-array-field.hlsl
// Expected: valid code. Actual: "Expected operands to be scalar or vector int: INotEqual", from its own validator.
// check: --target dxc
// inputs: 1
// dialect: dxc2021
int a;
struct S { int m; bool n[2]; };
int main() : SV_Target
{
    S s = { a, a, a };
    return s.n[1];
}
