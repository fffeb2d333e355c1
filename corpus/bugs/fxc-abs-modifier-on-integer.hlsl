// fxc 10.0: a crash. A float's `abs` is folded into an integer instruction that takes its bits. So is its `-`, which gives a wrong result.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-abs-modifier-on-integer.hlsl
// Expected: valid code, as with /Od. Actual: "X8000: Invalid Bytecode: Abs modifier not allowed".
// check: --target fxc
// inputs: 1
// dialect: fxc
int a;
int main() : SV_Target
{
    return a * 3 + asuint(abs((float)a));
}
