// Slang 2026.14.1: invalid SPIR-V. A static's initialiser takes two swizzles of a uniform.
// Command:  slangc slang-swizzle-of-swizzle-in-static.hlsl -target spirv -stage fragment -entry main -o a.spv && spirv-val a.spv
// Expected: valid code. Actual: "Result type (OpTypeVector) does not match the type that results from indexing".
// Cause, from the emitted code: both swizzles become one OpCompositeExtract of a single component.
// It is the fault of slang-store-to-swizzle-of-swizzle.hlsl: the index is the number of components.
// check: --target slang
// inputs: 1 2 3 4
// dialect: slang
uniform uint4 u;
static uint2 a = u.wzwz.zx;
uint2 main() : SV_Target
{
    return a;
}
