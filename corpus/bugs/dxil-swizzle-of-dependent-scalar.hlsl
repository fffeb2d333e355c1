// DXC 1.9, DXIL: a rejection. A swizzle of a scalar whose type is a template's.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-swizzle-of-dependent-scalar.hlsl
// Expected: valid code. Actual: "member reference base type ... is not a structure or union".
// check: --target dxc-dxil
// dialect: dxil2021
template<typename T> uint2 f(T a) { return a.xx; }
int main() : SV_Target
{
    return f(1u).y;
}
