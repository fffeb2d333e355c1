// DXC 1.9, SPIR-V: a wrong result. `Load` of a matrix from a raw buffer goes by columns in spite of `-Zpr`.
// Command:  dxc -T ps_6_0 -Zpr -spirv -fvk-use-dx-layout -Fo a.spv dxc-raw-matrix-ignores-order.hlsl
// Expected: 1 2 3, as for DXIL. Actual: 1 3 5.
// check: --target dxc
// dialect: dxc2021
// flags: -Zpr
// contents: words = 1 2 3 4 5 6
ByteAddressBuffer words;
uint3 main() : SV_Target { return words.Load<uint2x3>(0)[0]; }
