// fxc 10.0: a wrong result. In an unrolled loop, the side effect of the test goes on after the loop has ended.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-unrolled-test-runs-after-exit.hlsl
// Expected: 1, as from DXC and glslang. Actual: 2, from `mov o0.x, l(2)`.
// check: --target fxc
// inputs: 0
// dialect: fxc
int a;
int main() : SV_Target
{
    int b = 0;
    [unroll] while (b++ < (a & 1))
        ;
    return b;
}
