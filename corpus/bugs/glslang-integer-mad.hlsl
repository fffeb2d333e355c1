// glslang 16.6, front end: invalid SPIR-V. `mad` on integers becomes GLSL.std.450 Fma, which takes only floats.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-integer-mad.hlsl && spirv-val frag.spv
// Expected: valid code that gives 22. Actual: "Fma: expected Result Type to be a float scalar or vector type".
// check: --target glslang
// inputs: 3 5 7
// dialect: glslang
uint3 u;
uint main() : SV_Target
{
    return mad(u.x, u.y, u.z);
}
