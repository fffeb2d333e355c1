// DXC 1.9, DXIL: a wrong result. A copy of a static array is undefined if it is then assigned back to the array.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-static-array-copied-back.hlsl
// Expected: 0, as from fxc. Actual: an undefined value.
// check: --target dxc-dxil
// dialect: dxil2021
static int a[3] = { 0, 0, 1 };
int main() : SV_Target
{
    int b[3] = a;
    a = b;
    return b[0];
}
