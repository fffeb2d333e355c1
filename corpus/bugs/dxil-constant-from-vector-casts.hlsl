// DXC 1.9, DXIL: a crash. A `const` scalar that starts as a vector of constants, converted twice, overflows the stack.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-constant-from-vector-casts.hlsl
// Expected: 0, as from fxc and vkd3d. Actual: a stack overflow.
// check: --target dxc-dxil
// dialect: dxil2021
int main() : SV_Target
{
    const int v3 = (int2)uint2((int2)0);
    return v3;
}
