// DXC 1.9, SPIR-V: invalid output. An index into a converted vector extracts a component of the old type.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-index-into-cast-vector.hlsl
// Expected: valid code. Actual: "Result type does not match the type that results from indexing", from its own validator.
// check: --target dxc
// inputs: 1 2
// dialect: dxc2021
int2 a;
int main() : SV_Target
{
    int2 b = a;
    return ((uint2)b)[0];
}
