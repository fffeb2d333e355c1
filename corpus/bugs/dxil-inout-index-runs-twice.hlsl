// DXC 1.9, DXIL: a wrong result. The index of an `inout` argument runs twice.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-inout-index-runs-twice.hlsl
// Expected: 1, as from vkd3d and DXC's SPIR-V. Actual: 2.
// check: --target dxc-dxil
// dialect: dxil2021
void f(inout int b)
{
    b++;
}
int main() : SV_Target
{
    int a[3] = { 1, 2, 3 }, i = 0;
    f(a[i++]);
    return i;
}
