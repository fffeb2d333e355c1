// spirv-opt 2026.4, also inside glslang 16.6: a wrong result. `^` and `|` of a zero vector and a constant give zero.
// Command:  glslangValidator -D -V -S frag -e main spirvopt-bitwise-of-null-components.hlsl
// Expected: (5, 6), as with -Od. Actual: (0, 0), after `--ccp` or `--simplify-instructions`.
// Likely cause: `b - b` is folded to OpConstantNull, and the folder of vectors mishandles such a component.
// check: --target glslang
// dialect: glslang
int a;
int2 main() : SV_Target
{
    int b = a;
    return (b - b).xx ^ int2(5, 6);
}
