// Slang 2026.14.1: invalid SPIR-V. `mad` on integers becomes GLSL.std.450 Fma, which takes only floats.
// Command:  slangc slang-integer-mad.hlsl -target spirv -stage fragment -entry main -o a.spv && spirv-val a.spv
// Expected: valid code that gives 22. Actual: "Fma: expected Result Type to be a float scalar or vector type".
// check: --target slang
// inputs: 3 5 7
// dialect: slang
uint3 u;
uint main() : SV_Target
{
    return mad(u.x, u.y, u.z);
}
