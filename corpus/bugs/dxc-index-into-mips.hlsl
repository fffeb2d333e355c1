// DXC 1.9, SPIR-V: a crash. An index into a texel of `mips`. It breaks the DXIL back end too.
// Command:  dxc -T ps_6_0 -spirv -Fo a.spv dxc-index-into-mips.hlsl
// Expected: valid code, as from fxc. Actual: an access violation.
// check: --target dxc
// dialect: dxc2021
Texture2D<float4> a;
int main() : SV_Target
{
    return a.mips[0][(int2)0][0];
}
