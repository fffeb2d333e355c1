// glslang 16.6: invalid output. A matrix of integers becomes an `OpTypeMatrix`, which holds only floats.
// Command:  glslang -D -V -e main -S frag glslang-integer-matrix.hlsl
// Expected: valid code, as from DXIL. Actual: "Matrix types can only be parameterized with floating-point types".
// check: --target glslang
// dialect: glslang
int2x2 a;
int main() : SV_Target
{
    return a[1].x;
}
