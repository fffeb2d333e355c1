// fxc 10.0: a wrong result. Two stores to swizzles of one buffer element are merged in the wrong order.
// Command:  fxc /T cs_5_1 /Fc a.txt fxc-swizzled-stores-swapped.hlsl
// Expected: 0 0 1 0, as from DXIL. Actual: 0 0 1 1.
// check: --target fxc
// contents: a (size 1) = 0
// profile: cs_5_1
// dialect: fxc
RWStructuredBuffer<int4> a;
[numthreads(1, 1, 1)]
void main()
{
    a[0].zw++;
    a[0].wyx = 0;
}
