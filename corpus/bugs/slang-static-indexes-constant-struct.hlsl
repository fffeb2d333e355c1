// Slang 2026.14.1: invalid SPIR-V. A static global's initialiser indexes an array in a constant struct.
// Command:  slangc slang-static-indexes-constant-struct.hlsl -target spirv -stage fragment -entry main -o a.spv && spirv-val a.spv
// Expected: valid code that gives 7. Actual: "Variables can not have a function[7] storage class outside of a function".
// Cause, from the emitted code: the temporary copy of the array, made to index it, is declared among the globals.
// check: --target slang
// dialect: slang
struct S { uint n[2]; };
static const S c = { { 1, 7 } };
static uint g = c.n[c.n[0]];
uint main() : SV_Target
{
    return g;
}
