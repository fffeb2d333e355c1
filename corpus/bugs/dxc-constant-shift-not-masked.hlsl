// DXC 1.9, SPIR-V: a wrong result. A shift of two constants is folded without taking the count modulo 32.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-constant-shift-not-masked.hlsl
// Expected: 4, as from fxc and DXIL, and at run time. Actual: 0.
// check: --target dxc
// dialect: dxc2021
uint4 main() : SV_Target
{
    return 8u >> 33;
}
