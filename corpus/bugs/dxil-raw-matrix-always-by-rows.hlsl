// DXC 1.9, DXIL: a wrong result. `Load` of a matrix from a raw buffer goes by rows, although one in a struct goes by columns.
// Command:  dxc -T ps_6_0 -Zpc -Fc a.txt dxil-raw-matrix-always-by-rows.hlsl
// Expected: 1 3 5, as for SPIR-V. Actual: 1 2 3.
// check: --target dxc-dxil
// dialect: dxil2021
// contents: words = 1 2 3 4 5 6
ByteAddressBuffer words;
uint3 main() : SV_Target { return words.Load<uint2x3>(0)[0]; }
