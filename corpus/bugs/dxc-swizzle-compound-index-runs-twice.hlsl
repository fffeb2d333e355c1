// DXC 1.9, SPIR-V: a wrong result. A compound assignment to a swizzle runs the index before the swizzle twice.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-swizzle-compound-index-runs-twice.hlsl
// Expected: 1, as from DXIL. Actual: 2.
// check: --target dxc
// dialect: dxc2021
int main() : SV_Target
{
    int4 a[2] = (int4[2])0;
    int i = 0;
    a[i++].xw += 1;
    return i;
}
