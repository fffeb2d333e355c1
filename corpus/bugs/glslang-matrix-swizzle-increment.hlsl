// glslang 16.6: a crash. `++` on an `_m` swizzle of several components.
// Command:  glslang -D -V -e main -S frag glslang-matrix-swizzle-increment.hlsl
// Expected: valid code, as from DXIL. Actual: a segmentation fault.
// check: --target glslang
// dialect: glslang
int main() : SV_Target
{
    float3x4 a = 0;
    a._m01_m23++;
    return 0;
}
