// Slang 2026.14.1: invalid SPIR-V. `!` on an integer vector becomes OpLogicalNot, with no conversion to bool.
// Command:  slangc slang-not-of-integer-vector.hlsl -target spirv -stage fragment -entry main -o a.spv && spirv-val a.spv
// Expected: valid code that gives (0, 1). Actual: "Expected bool scalar or vector type as Result Type: LogicalNot".
// check: --target slang
// inputs: 3 0
// dialect: slang
int2 u;
int2 main() : SV_Target
{
    return !u;
}
