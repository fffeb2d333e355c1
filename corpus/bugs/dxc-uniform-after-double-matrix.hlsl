// DXC 1.9, SPIR-V: invalid output. In Direct3D's layout, a matrix after a `double3x2` starts inside it.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout dxc-uniform-after-double-matrix.hlsl
// Expected: `after` at byte 64, as for DXIL. Actual: byte 48, and "member 1 at offset 48 overlaps previous member".
// check: --target dxc
// dialect: dxc2021
double3x2 m;
float2x2 after;
float main() : SV_Target
{
    return (float)m[2][1] + after[0][0];
}
