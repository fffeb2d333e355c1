// fxc 10.0: a wrong result. `break` or `return` in the first trip of a `do` loop does not leave it.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-break-runs-condition.hlsl
// Expected: 0, as from vkd3d and DXC. Actual: 1. With `while (1)`, the compiled code may never end.
// Likely cause: the first trip is copied in front of a `while` loop, and its jumps leave only the copy.
// check: --target fxc
// dialect: fxc
int main() : SV_Target
{
    int a = 0;
    do
        break;
    while (a++);
    return a;
}
