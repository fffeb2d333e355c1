// DXC 1.9, DXIL: a wrong result. A structured buffer of matrices ignores the order that their typedef states.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-order-of-element-ignored.hlsl
// Expected: 2 3, as from fxc and DXC's SPIR-V. Actual: 2 4.
// check: --target dxc-dxil
// dialect: dxil2021
// contents: items = 0x40000000 0x40400000 0x40800000 0x40a00000
typedef row_major float2x2 Rows;
StructuredBuffer<Rows> items;
uint2 main() : SV_Target { return items[0][0]; }
