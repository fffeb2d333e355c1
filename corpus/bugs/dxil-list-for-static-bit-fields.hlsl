// DXC 1.9, DXIL: a wrong result. The list that initialises a static struct gives a whole word to each bit-field.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-list-for-static-bit-fields.hlsl
// Expected: 1, as for SPIR-V. Actual: 0.
// check: --target dxc-dxil
// dialect: dxil2021
struct S { uint m : 4; uint n : 4; };
static S a = { 0, 1 };
int main() : SV_Target
{
    return a.n;
}
