// fxc 10.0: a wrong result. A `do` loop with `[unroll(n)]` makes n + 1 trips.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-unroll-count-on-do.hlsl
// Expected: 1, as from vkd3d and DXIL. Actual: 2.
// check: --target fxc
// dialect: fxc
int main() : SV_Target
{
    int a = 0;
    [unroll(1)] do
        a++;
    while (1);
    return a;
}
