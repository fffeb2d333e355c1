// DXC 1.9, SPIR-V: invalid output. A list for a struct of arrays, with literals in one and a uniform in another, gives an array the wrong type.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-list-of-two-array-fields.hlsl
// Expected: valid code. Actual: "OpStore Pointer's type does not match Object's type", from its own validator.
// check: --target dxc
// inputs: 0
// dialect: dxc2021
int a;
struct S { int m[2]; int n[2]; };
int main() : SV_Target
{
    S b = { { 0, 0 }, { a, 0 } };
    return b.n[a];
}
