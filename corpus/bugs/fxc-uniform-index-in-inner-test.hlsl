// fxc 10.0: a crash. An index into a uniform array steps in the test of a loop, inside an endless `do` loop.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-uniform-index-in-inner-test.hlsl
// Expected: it compiles, as with DXC and /O0. Actual: an access violation.
// check: --target fxc
// inputs: 0
// dialect: fxc
cbuffer B { int a[2]; };
int main() : SV_Target
{
    int b = 0, c = 1;
    do {
        if (!c)
            break;
        c--;
        while (a[b++])
            ;
    } while (1);
    return b;
}
