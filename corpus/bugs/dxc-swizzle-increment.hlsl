// DXC 1.9, SPIR-V: invalid output. `++` on a swizzle stores to a value that is no pointer.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-swizzle-increment.hlsl
// Expected: valid code. Actual: "OpStore Pointer is not a logical pointer", from its own validator.
// check: --target dxc
// dialect: dxc2021
static int3 a;
int main() : SV_Target
{
    a.yzx++;
    return a.x;
}
