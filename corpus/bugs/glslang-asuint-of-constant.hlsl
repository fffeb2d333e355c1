// glslang 16.6, front end: a wrong result. `asuint` and `asint` of an integer constant give an unrelated word.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-asuint-of-constant.hlsl
// Expected: (7, 7). Actual: (0x7f800000, 0).
// Likely cause: the folder reads the operand as a float. glslang 12.0 is right.
// check: --target glslang
// dialect: glslang
uint2 main() : SV_Target
{
    return uint2(asuint(7), asint(7u));
}
