// fxc 10.0: a wrong result. The index of an `inout` argument runs again after the call. So does that of `+=` with a call on its right.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-inout-index-runs-twice.hlsl
// Expected: 1, as from vkd3d and DXC's SPIR-V. Actual: 2.
// check: --target fxc
// dialect: fxc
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
