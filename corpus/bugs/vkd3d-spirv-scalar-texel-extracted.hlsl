// vkd3d 2.1, HLSL to SPIR-V: invalid output. A component is extracted from the scalar that a typed buffer gives.
// Command:  vkd3d-compiler -x hlsl -p ps_6_0 -b spirv-binary --buffer-uav=storage-buffer -o a.spv vkd3d-spirv-scalar-texel-extracted.hlsl
// Expected: valid code. Actual: `OpCompositeExtract` of a scalar.
// check: --target vkd3d-spirv
// inputs:
// contents: a (size 1) = 0
// dialect: vkd3d
RWBuffer<int> a;
int main() : SV_Target
{
    if (a[0])
        return 1;
    return 0;
}
