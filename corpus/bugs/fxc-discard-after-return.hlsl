// fxc 10.0: a wrong result. A `discard` after `return` runs if the function is called in a loop.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-discard-after-return.hlsl
// Expected: 0, as from vkd3d and DXC. Actual: discarded, by `discard_nz l(-1)`.
// check: --target fxc
// inputs: 1
// dialect: fxc
int a;
void f()
{
    return;
    discard;
}
int main() : SV_Target
{
    for (int i = 0; i < a; i++)
        f();
    return 0;
}
