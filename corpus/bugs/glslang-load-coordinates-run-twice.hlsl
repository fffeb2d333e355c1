// glslang 16.6: a wrong result. The argument of a texture's `Load` runs twice.
// Command:  glslang -D -V -e main -S frag glslang-load-coordinates-run-twice.hlsl
// Expected: 1, as from DXIL. Actual: 2.
// check: --target glslang
// dialect: glslang
Texture2D<float4> a;
int main() : SV_Target
{
    int b = 0;
    a.Load(b++);
    return b;
}
