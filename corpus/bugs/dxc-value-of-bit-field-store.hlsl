// DXC 1.9, SPIR-V: a wrong result. The value of an assignment to a bit-field is not cut to the field's width.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-value-of-bit-field-store.hlsl
// Expected: 1, as from DXIL. Actual: 5.
// check: --target dxc
// dialect: dxc2021
struct S { uint m : 2; };
static S a;
uint main() : SV_Target
{
    return a.m = 5;
}
