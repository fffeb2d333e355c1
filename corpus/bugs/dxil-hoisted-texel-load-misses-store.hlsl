// DXC 1.9, DXIL: a wrong result. A load of a texel that is hoisted out of both paths of a loop's test also replaces a load after a store.
// Command:  dxc -T cs_6_0 -Fc a.txt dxil-hoisted-texel-load-misses-store.hlsl
// Expected: 5, as from fxc, vkd3d and -O1. Actual: 4.
// check: --target dxc-dxil
// inputs:
// contents: a (size 1x1x1) = 0
// dialect: dxil2021
RWTexture2DArray<int> a;
[numthreads(1, 1, 1)]
void main()
{
    while (!a[(int3)0]++) {
        a[(int3)0]++;
        a[(int3)0]++;
    }
    a[(int3)0]++;
}
