// glslang 16.6 and 12.0, front end: a wrong result. A compound assignment converts its right side before it computes.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-compound-assignment-in-left-type.hlsl
// Expected: 0, from (int)(2 - 1.5). Actual: 1, from 2 - (int)1.5.
// With a bool on the left, as in `b &= u`, the result is invalid SPIR-V: OpBitwiseAnd on Booleans.
// check: --target glslang
// dialect: glslang
int main() : SV_Target
{
    int a = 2;
    a -= 1.5;
    return a;
}
