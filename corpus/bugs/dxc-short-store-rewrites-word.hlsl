// DXC 1.9, SPIR-V: a wrong result. A 16-bit store to a raw buffer loads the whole word and stores it back.
// Command:  dxc -T cs_6_2 -enable-16bit-types -spirv -Fo a.spv dxc-short-store-rewrites-word.hlsl
// Expected: 0x00020001, as for DXIL. Actual: the two threads race, and one store may be lost.
// check: --target dxc
// dialect: dxc2021
// flags: -enable-16bit-types
RWByteAddressBuffer shorts;
[numthreads(2, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    shorts.Store<uint16_t>(2 * i, (uint16_t)(i + 1));
}
