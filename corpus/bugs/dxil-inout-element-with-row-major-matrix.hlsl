// DXC 1.9, DXIL: a wrong result. A `row_major` matrix in a buffer element is transposed when the element is passed as
// `inout`.
// Command:  dxc -T cs_6_0 -Fc a.txt dxil-inout-element-with-row-major-matrix.hlsl
// Expected: 2, as for SPIR-V. Actual: 3.
// check: --target dxc-dxil
// contents: a (size 1) = 1 2 3 4
// dialect: dxil2021
struct S { row_major int2x2 m; };
RWStructuredBuffer<S> a;
RWStructuredBuffer<int> b;
int f(inout S s) { return s.m[0].y; }
[numthreads(1, 1, 1)]
void main()
{
    b[0] = f(a[0]);
}
