// fxc 10.0: a crash. A loop that calls a function with a result and then discards.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-discard-after-call-in-loop.hlsl
// Expected: valid code. Actual: "internal error: invalid access of unbound variable".
// check: --target fxc
// inputs: 0
// dialect: fxc
int a;
int f()
{
    int b = 0;
    return b;
}
int main() : SV_Target
{
    while (a) {
        f();
        discard;
    }
    return 0;
}
