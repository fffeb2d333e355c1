// DXC 1.9, SPIR-V: invalid output. A variable after a comma is not loaded, and reaches an intrinsic or an operator as a pointer.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-comma-argument-not-loaded.hlsl
// Expected: valid code. Actual: "Floor: expected types of all operands to be equal to Result Type", from its own validator.
// check: --target dxc
// dialect: dxc2021
static float a;
float main() : SV_Target
{
    return floor((0, a));
}
