// DXC 1.9, DXIL: a wrong result. A cast of a uniform array of `bool` gives its bits, not 0 or 1.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-cast-of-uniform-bool-array.hlsl
// Expected: 1, as from fxc and vkd3d. Actual: 2.
// check: --target dxc-dxil
// inputs: 2
// dialect: dxil2021
cbuffer B { bool a[1]; };
int main() : SV_Target
{
    return (int)a;
}
