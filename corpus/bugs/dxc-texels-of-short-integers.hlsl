// DXC 1.9, SPIR-V: invalid output. A typed buffer of 16-bit integers gets an image type that Vulkan forbids.
// Command:  dxc -T ps_6_2 -enable-16bit-types -spirv dxc-texels-of-short-integers.hlsl
// Expected: code, as for DXIL, or an error, as for halves. Actual: "Expected Sampled Type to be a 32-bit int".
// check: --target dxc
// dialect: dxc2021
// flags: -enable-16bit-types
Buffer<int16_t> shorts;
int main() : SV_Target
{
    return shorts[0];
}
