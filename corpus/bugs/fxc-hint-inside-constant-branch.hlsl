// fxc 10.0: a rejection. `[branch]` inside a `[flatten]` whose condition is constant.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-hint-inside-constant-branch.hlsl
// Expected: valid code. Actual: "X3524: can't use branch and flatten attributes together".
// check: --target fxc
// inputs: 0
// dialect: fxc
int a;
int main() : SV_Target
{
    int b = 0;
    [flatten] if (true) {
        [branch] if (a)
            b = 1;
    }
    return b;
}
