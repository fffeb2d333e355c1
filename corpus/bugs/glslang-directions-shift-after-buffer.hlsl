// glslang 16.6: invalid output. Likely: after a parameter that is a writable structured buffer, each argument gets the
// direction of the next.
// Command:  glslang -D -V -e main -S comp glslang-directions-shift-after-buffer.hlsl
// Expected: valid code, as from DXIL. Actual: `OpIMul` of a pointer.
// check: --target glslang
// dialect: glslang
RWStructuredBuffer<int> a;
RWStructuredBuffer<int4> b;
int f(RWStructuredBuffer<int> c, int d, out int3 e) { e = 0; return d * 2; }
[numthreads(1, 1, 1)]
void main(int i : SV_DispatchThreadID)
{
    a[0] = f(a, i, b[0].zxy);
}
