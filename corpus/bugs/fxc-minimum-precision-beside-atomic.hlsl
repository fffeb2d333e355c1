// fxc 10.0: a crash. With `/Od`, a vector made of an atomic's result and of minimum precision fails fxc's own validation.
// Command:  fxc /Od /T cs_5_0 /Fc a.txt fxc-minimum-precision-beside-atomic.hlsl
// Expected: valid code, as from DXIL. Actual: "Min precision types not allowed for operand".
// check: --target fxc
// inputs:
// contents: c (size 1) = 0
// dialect: fxc
// flags: /Od
static uint a;
groupshared int b;
RWStructuredBuffer<uint4> c;
[numthreads(1, 1, 1)]
void main(int d : SV_GroupIndex)
{
    b = 0;
    int2 e = min16int(a);
    InterlockedCompareExchange(b, 0, a, d);
    c[0] = d + int4(0, e, 0);
}
