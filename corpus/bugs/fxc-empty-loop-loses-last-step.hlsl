// fxc 10.0: a wrong result. The counter of an empty `while (c++ < n)` ends at n, without its last step.
// Command:  fxc /T cs_5_0 /Fc a.txt fxc-empty-loop-loses-last-step.hlsl
// Expected: 1 in element 0, as from DXIL. Actual: 0.
// check: --target fxc
// inputs:
// contents: a (size 2) = 0
// dialect: fxc
RWStructuredBuffer<int4> a;
[numthreads(2, 1, 1)]
void main(int b : SV_GroupThreadID)
{
    int c = 0;
    while (c++ < b)
        ;
    a[b] = c;
}
