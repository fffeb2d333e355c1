// glslang 16.6: invalid output. In a pixel shader, the input behind `WaveGetLaneIndex` is not `Flat`.
// Command:  glslang -D -V --target-env vulkan1.3 -e main -S frag glslang-lane-index-not-flat.hlsl
// Expected: valid code, as from DXC. Actual: spirv-val cites VUID-StandaloneSpirv-Flat-04744.
// check: --target glslang
// dialect: glslang
int main() : SV_Target
{
    return WaveGetLaneIndex();
}
