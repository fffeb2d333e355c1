// fxc 10.0: a rejection. A function that may discard before it returns a value, if a loop calls it.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-discard-before-result.hlsl
// Expected: valid code. Actual: "X3507: Not all control paths return a value".
// check: --target fxc
// inputs: 0
// dialect: fxc
int a;
int f()
{
    if (a > 9)
        discard;
    return 1;
}
int main() : SV_Target
{
    int b = 0;
    while (b < a)
        b += f();
    return b;
}
