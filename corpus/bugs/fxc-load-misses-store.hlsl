// fxc 10.0: a wrong result. `Load` on a writable resource reuses a value from before a store.
// Command:  fxc /T cs_5_0 /Fc a.txt fxc-load-misses-store.hlsl
// Expected: 1, as from DXIL. Actual: 0.
// check: --target fxc
// contents: a (size 1) = 0
// dialect: fxc
RWBuffer<int> a;
[numthreads(1, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    a[i]++;
    a[i] = a.Load(i);
}
