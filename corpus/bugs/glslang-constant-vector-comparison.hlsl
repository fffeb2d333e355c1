// glslang 16.6 and 12.0, front end: a wrong result. A comparison of two constant vectors is folded to one Boolean.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-constant-vector-comparison.hlsl
// Expected: (0, 1). Actual: (0, 0).
// Likely cause: the folder uses GLSL's meaning of the operator, which gives a single bool.
// check: --target glslang
// dialect: glslang
int2 main() : SV_Target
{
    return int2(5, 1) <= int2(3, 4);
}
