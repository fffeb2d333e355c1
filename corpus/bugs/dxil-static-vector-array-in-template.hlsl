// DXC 1.9, DXIL: invalid output. A static array of vectors in a template function is not split into scalars.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-static-vector-array-in-template.hlsl
// Expected: it compiles, as with -spirv. Actual: the validator refuses the type `<2 x i32>`.
// check: --target dxc-dxil
// dialect: dxil2021
template<typename T>
int f()
{
    static T a[1];
    a[0]++;
    return 0;
}
int main() : SV_Target
{
    return f<int2>();
}
