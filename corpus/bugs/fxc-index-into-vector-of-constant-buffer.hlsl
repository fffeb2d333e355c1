// fxc 10.0: a wrong result. An index into a vector of a `ConstantBuffer<T>` is taken for an index into an array of
// buffers.
// Command:  fxc /T ps_5_1 /Fc a.txt fxc-index-into-vector-of-constant-buffer.hlsl
// Expected: 1, as from DXIL. Actual: a read of `cb0[1]`, which does not exist.
// check: --target fxc
// inputs: 0 1
// profile: ps_5_1
// dialect: fxc
struct S { int2 m; };
ConstantBuffer<S> a;
int main() : SV_Target
{
    return a.m[1];
}
