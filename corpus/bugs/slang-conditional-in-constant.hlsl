// Slang 2026.14.1: an internal error on `?:` of vectors in the initialiser of a `static const`.
// Command:  slangc slang-conditional-in-constant.hlsl -target spirv -stage fragment -entry main -o a.spv
// Expected: valid code, as vkd3d and glslang give. Actual: E99997, "Unhandled global inst in spirv-emit".
// Cause, from that message: the `select` is not folded, and the emitter has no form for one among the globals.
// check: --target slang
// dialect: slang
static const int4 a = false ? (int4)1 : (int4)2;
int4 main() : SV_Target
{
    return a;
}
