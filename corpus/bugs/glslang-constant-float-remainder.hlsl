// glslang 16.6, front end: a wrong result. `%` of two float constants is folded to its left operand.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-constant-float-remainder.hlsl
// Expected: 1.5. Actual: 3.5.
// check: --target glslang
// dialect: glslang
float main() : SV_Target
{
    return 3.5 % 2.0;
}
