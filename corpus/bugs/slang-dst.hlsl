// Slang 2026.14.1: a segmentation fault on any call of `dst`.
// Command:  slangc slang-dst.hlsl -target spirv -stage fragment -entry main -o a.spv
// Expected: valid code, as vkd3d and glslang give. With `-target hlsl`, Slang takes it too.
// Cause, from its last message: the intrinsic has no SPIR-V form, and it goes on after failing to parse the name as one.
// check: --target slang
// dialect: slang
uniform float4 a;
float4 main() : SV_Target
{
    return dst(a, a);
}
