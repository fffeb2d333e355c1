// DXC 1.9, DXIL: a rejection. A field of a cast to a struct is refused.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-field-of-cast.hlsl
// Expected: 0, as from fxc. Actual: "cannot compile this l-value expression yet".
// check: --target dxc-dxil
// dialect: dxil2021
struct S { int m; };
int main() : SV_Target
{
    return ((S)0).m;
}
