// DXC 1.9, SPIR-V: a wrong result. `++` on an element of a typed buffer or a texture runs its index twice.
// Command:  dxc -T cs_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-texel-increment-index-runs-twice.hlsl
// Expected: b[0] becomes 1, as from fxc and DXIL. Actual: it stays 0.
// check: --target dxc
// inputs:
// contents: b (size 2) = 0 0
// dialect: dxc2021
RWBuffer<int> b;
[numthreads(1, 1, 1)]
void main()
{
    int a = 0;
    b[a++]++;
}
