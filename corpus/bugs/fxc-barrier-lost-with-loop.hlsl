// fxc 10.0: a wrong result. A barrier is dropped with a loop after it that changes nothing.
// Command:  fxc /T cs_5_0 /Fc a.txt fxc-barrier-lost-with-loop.hlsl
// Expected: a `sync` between the store and the load, as from vkd3d. Actual: none, so the threads race.
// check: --target fxc
// inputs:
// contents: b (size 2) = 0
// dialect: fxc
groupshared int a[2];
RWStructuredBuffer<int4> b;
[numthreads(2, 1, 1)]
void main(int c : SV_GroupThreadID)
{
    int d;
    a[c] = 0;
    GroupMemoryBarrierWithGroupSync();
    d = 0;
    while (d++ < 5)
        c = (c + 0) * 1 + 0;
    b[c] = a[0];
}
