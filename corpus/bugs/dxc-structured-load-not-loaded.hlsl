// DXC 1.9, SPIR-V: invalid output. The result of a structured buffer's `Load` reaches an intrinsic as a pointer.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-structured-load-not-loaded.hlsl
// Expected: valid code, as for DXIL. Actual: "GLSL.std.450 UMin: expected all operands to be int scalars or vectors".
// check: --target dxc
// dialect: dxc2021
StructuredBuffer<uint> a : register(t0);
uint main() : SV_Target
{
    return min(a.Load(0), 2u);
}
