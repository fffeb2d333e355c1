// vkd3d 2.1, HLSL to SPIR-V: invalid output. A value that is converted to a float is used with its other type.
// Command:  vkd3d-compiler -x hlsl -p ps_6_0 -b spirv-binary --buffer-uav=storage-buffer -o a.spv vkd3d-spirv-value-keeps-other-type.hlsl
// Expected: valid code. Actual: spirv-val refuses the operand of `OpBitwiseAnd`.
// check: --target vkd3d-spirv
// inputs: 0
// dialect: vkd3d
int a;
int main() : SV_Target
{
    uint b = a;
    return max((float)b, int(b) & 0);
}
