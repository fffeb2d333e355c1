// DXC 1.9, DXIL: a rejection. A run-time index picks a row of a column-major uniform with more rows than columns.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-row-of-tall-uniform-matrix.hlsl
// Expected: 30 60, as from fxc and vkd3d. Actual: "Access to out-of-bounds memory is disallowed".
// check: --target dxc-dxil
// dialect: dxil2021
// inputs: 10 20 30 0  40 50 60 2
cbuffer Inputs { uint3x2 table; uint row; };
uint2 main() : SV_Target { return table[row]; }
