// Slang 2026.14.1: invalid output. An index into a texel of a writable texture takes a pointer to a vector with
// `OpImageTexelPointer`.
// Command:  slangc -target spirv -entry main -stage fragment -o a.spv slang-index-into-writable-texel.hlsl
// Expected: valid code, as from DXIL. Actual: spirv-val refuses the pointer.
// check: --target slang
// dialect: slang
RWTexture2D<int4> a;
int main() : SV_Target
{
    return a[(int2)0][0];
}
