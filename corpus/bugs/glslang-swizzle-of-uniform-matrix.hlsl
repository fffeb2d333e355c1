// glslang 16.6: invalid output. An `_m` swizzle of a uniform matrix gets the wrong type.
// Command:  glslang -D -V -e main -S frag glslang-swizzle-of-uniform-matrix.hlsl
// Expected: valid code, as from DXIL. Actual: `OpFAdd` of operands that do not fit.
// check: --target glslang
// dialect: glslang
int a;
float3x3 b;
int main() : SV_Target
{
    return (b._m00_m02_m20 + a).y;
}
