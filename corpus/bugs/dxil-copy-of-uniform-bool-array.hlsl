// DXC 1.9, DXIL: a wrong result. A copy of a uniform array of `bool` keeps the uniform's bits if it may be stored to.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-copy-of-uniform-bool-array.hlsl
// Expected: 1, as from fxc and -Od. Actual: 2.
// check: --target dxc-dxil
// inputs: 1 0 0 0 2
// dialect: dxil2021
cbuffer B { int a; bool b[1]; };
int main() : SV_Target
{
    bool c[1] = b;
    if (!a)
        c[a] = 0;
    return c[0];
}
