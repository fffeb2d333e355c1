// DXC 1.9, SPIR-V: invalid output. A cast of a uniform array of structs to a scalar mixes the struct's two layouts.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-cast-of-uniform-struct-array.hlsl
// Expected: valid code. Actual: "OpAccessChain result type does not match", from its own validator.
// check: --target dxc
// inputs: 1
// dialect: dxc2021
struct S { int m[1]; };
cbuffer B { S a[2]; };
int main() : SV_Target
{
    return (int)a;
}
