// glslang 16.6: invalid output. `GatherCmp` gets a bias.
// Command:  glslang -D -V -e main -S frag glslang-gather-compare.hlsl
// Expected: valid code, as from DXIL. Actual: "Image Operand Bias can only be used with ImplicitLod opcodes".
// check: --target glslang
// dialect: glslang
SamplerComparisonState a;
Texture2D<float> b;
int main() : SV_Target
{
    return b.GatherCmp(a, 0, 0).x;
}
