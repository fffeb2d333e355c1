// glslang 16.6, front end: invalid SPIR-V. `any` of a scalar becomes OpAny, which takes only vectors.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-any-of-scalar.hlsl && spirv-val frag.spv
// Expected: valid code that gives 1. Actual: "Expected operand to be vector bool: Any".
// check: --target glslang
// inputs: 3
// dialect: glslang
uint u;
uint main() : SV_Target
{
    return any(u);
}
