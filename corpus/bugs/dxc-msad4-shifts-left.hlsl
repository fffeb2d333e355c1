// DXC 1.9, SPIR-V: a wrong result. `msad4` moves its source's bytes up, where it should move them down.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fo a.spv dxc-msad4-shifts-left.hlsl
// Expected: 2 3 4 5, as from fxc and DXIL. Actual: 2 2 2 2.
// check: --target dxc
// dialect: dxc2021
// inputs: 0x05040302 0x09080706
uint2 source;
uint4 main() : SV_Target { return msad4(1, source, 1); }
