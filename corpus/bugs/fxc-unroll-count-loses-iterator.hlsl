// fxc 10.0: a wrong result. The iterator is lost from an empty loop with `[unroll(1)]`.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-unroll-count-loses-iterator.hlsl
// Expected: 1, as from vkd3d, and from fxc with /Od. Actual: 0, from `mov o0.x, l(0)`.
// check: --target fxc
// inputs: 1
// dialect: fxc
int a;
int main() : SV_Target
{
    int b = 0;
    [unroll(1)] for (; a; b++)
        ;
    return b;
}
