// DXC 1.9, SPIR-V: a crash. `mad` on integers after a `return`.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-mad-after-return.hlsl
// Expected: valid code, as for DXIL. Actual: an access violation.
// check: --target dxc
// dialect: dxc2021
int main() : SV_Target
{
    return 1;
    mad(0, 0, 0);
}
