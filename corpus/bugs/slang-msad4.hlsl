// Slang 2026.14.1: a wrong result. `msad4` does not add up the masked differences of bytes.
// Command:  slangc slang-msad4.hlsl -target spirv -stage fragment -entry main -o a.spv
// Expected: 2 3 4 5, as from fxc and DXIL. Actual: 6 5 4 2.
// check: --target slang
// dialect: slang
// inputs: 0x05040302 0x09080706
uint2 source;
uint4 main() : SV_Target { return msad4(1, source, 1); }
