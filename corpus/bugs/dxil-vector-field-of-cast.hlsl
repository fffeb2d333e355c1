// DXC 1.9, DXIL: a wrong result. A vector field of a scalar that is cast to a struct is undefined. With `-Od` the code is invalid.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-vector-field-of-cast.hlsl
// Expected: 0, as from fxc and DXC's SPIR-V. Actual: no store.
// check: --target dxc-dxil
// dialect: dxil2021
struct S { int m; int2 n; };
int main() : SV_Target
{
    int a = 0;
    return ((S)a).n;
}
