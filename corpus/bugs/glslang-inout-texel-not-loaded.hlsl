// glslang 16.6: a wrong result. A texel that is an `inout` argument is not copied in.
// Command:  glslang -D -V -e main -S comp glslang-inout-texel-not-loaded.hlsl
// Expected: the texel stays 0, as with DXC. Actual: an undefined value is stored.
// check: --target glslang
// inputs:
// contents: a (size 1x1) = 0
// dialect: glslang
RWTexture2D<int> a;
void f(inout int b)
{}
[numthreads(1, 1, 1)]
void main()
{
    f(a[(int2)0]);
}
