// fxc 10.0: a wrong result. In a loop of one trip, `break` runs the iterator.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-iterator-runs-after-break.hlsl
// Expected: 0, as from vkd3d and DXC. Actual: 1, from `mov o0.x, l(1)`.
// check: --target fxc
// inputs: 0
// dialect: fxc
int a;
int main() : SV_Target
{
    int b;
    for (b = 0; b < 1; b++)
        if (!a)
            break;
    return b;
}
