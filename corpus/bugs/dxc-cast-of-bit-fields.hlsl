// DXC 1.9, SPIR-V and DXIL: a wrong result. A cast of a struct takes the word that holds its bit-fields for the first of them.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fo a.spv dxc-cast-of-bit-fields.hlsl
// Expected: 9, as in https://github.com/microsoft/DirectXShaderCompiler/issues/7074. Actual: 521.
// check: --target dxc
// dialect: dxc2021
// inputs: 9
struct Colour { uint red : 8; uint green : 8; };
struct Grey { uint level; };
uint n;
uint main() : SV_Target
{
    Colour colour = { n, 2 };
    return ((Grey)colour).level;
}
