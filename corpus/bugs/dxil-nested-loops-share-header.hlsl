// DXC 1.9, DXIL: a wrong result. Two nested loops become one, so lanes do not meet at a wave operation after the inner one.
// Command:  dxc -T cs_6_0 -Fc a.txt dxil-nested-loops-share-header.hlsl
// Expected: the product over both threads, as from SPIR-V. Actual: each thread's own value.
// check: --target dxc-dxil
// inputs:
// contents: a (size 2) = 0
// dialect: dxil2021
RWStructuredBuffer<int4> a;
[numthreads(2, 1, 1)]
void main(int b : SV_GroupThreadID)
{
    int c = 0;
    for (; c < 1; c = WaveActiveProduct(c))
        while (c++ < 1 && b)
            ;
    a[b] = c;
}
