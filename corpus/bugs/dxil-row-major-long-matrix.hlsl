// DXC 1.9, DXIL: a wrong result. The rows of a uniform row-major 3x2 matrix of 64-bit numbers are read two registers apart.
// Command:  dxc -T ps_6_0 dxil-row-major-long-matrix.hlsl
// Expected: 3 4, from register 1, as for SPIR-V and as the listing's size of 48 bytes implies. Actual: 5 6, from register 2.
// check: --target dxc-dxil
// dialect: dxil2021
// inputs: 1 0 2 0 3 0 4 0 5 0 6 0
row_major uint64_t3x2 m;
uint2 main() : SV_Target
{
    return m[1];
}
