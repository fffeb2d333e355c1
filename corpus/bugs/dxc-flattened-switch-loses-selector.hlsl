// DXC 1.9, SPIR-V: a wrong result. A `[flatten]` switch with only a default never runs its selector.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-flattened-switch-loses-selector.hlsl
// Expected: 1, as from DXIL. Actual: 0.
// check: --target dxc
// dialect: dxc2021
int main() : SV_Target
{
    int a = 0;
    [flatten] switch (a++)
    {
    default:
        break;
    }
    return a;
}
