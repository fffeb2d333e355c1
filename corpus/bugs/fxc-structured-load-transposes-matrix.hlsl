// fxc 10.0: a wrong result. `Load` on a structured buffer reads a column-major matrix in a struct by rows.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-structured-load-transposes-matrix.hlsl
// Expected: 1 3, as from `a[0].m[0]` and from DXIL. Actual: 1 2.
// check: --target fxc
// inputs:
// contents: a (size 1) = 1 2 3 4
// dialect: fxc
struct S { int2x2 m; };
StructuredBuffer<S> a;
int2 main() : SV_Target
{
    return a.Load(0).m[0];
}
