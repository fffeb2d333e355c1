// glslang 16.6: a wrong result. The argument of `f32tof16` runs once for each component.
// Command:  glslang -D -V -e main -S frag glslang-half-conversion-runs-for-each-component.hlsl
// Expected: 1, as from DXIL. Actual: 2.
// check: --target glslang
// dialect: glslang
int2 f(inout int a) { a++; return 0; }
int main() : SV_Target
{
    int b = 0;
    f32tof16(f(b) + 0);
    return b;
}
