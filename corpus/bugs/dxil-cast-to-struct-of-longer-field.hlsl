// DXC 1.9, DXIL: a wrong result. A cast of a buffer element to a struct with a 64-bit field leaves the field undefined.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-cast-to-struct-of-longer-field.hlsl
// Expected: 4, as for SPIR-V. Actual: `undef`.
// check: --target dxc-dxil
// contents: a (size 1) = 0
// dialect: dxil2021
struct S { int m; };
struct T { uint64_t m; };
StructuredBuffer<S> a;
int main() : SV_Target
{
    return 4.0 + ((T)a[0]).m;
}
