// Slang 2026.14.1: invalid SPIR-V. `<` on two bools becomes OpULessThan, with no conversion to integers.
// Command:  slangc slang-ordered-comparison-of-bools.hlsl -target spirv -stage fragment -entry main -o a.spv && spirv-val a.spv
// Expected: valid code that gives 1. Actual: "Expected operands to be scalar or vector int: ULessThan".
// check: --target slang
// inputs: 3 0
// dialect: slang
uint2 u;
int main() : SV_Target
{
    return (u.x == 0) < (u.y == 0);
}
