// DXC 1.9, SPIR-V: invalid output. A store to a swizzle of an `_m` swizzle goes to a value that is no pointer.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-store-to-swizzle-of-matrix-swizzle.hlsl
// Expected: valid code. Actual: "is not a logical pointer", from its own validator.
// check: --target dxc
// dialect: dxc2021
float main() : SV_Target
{
    float2x2 a = 0;
    a._21_11.x = 1;
    return a._21;
}
