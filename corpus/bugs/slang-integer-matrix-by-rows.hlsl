// Slang 2026.14.1: a wrong result. A matrix of integers in a buffer goes by rows in spite of `column_major`. One of floats does not.
// Command:  slangc slang-integer-matrix-by-rows.hlsl -target spirv -stage fragment -entry main -fvk-use-dx-layout -o a.spv
// Expected: 1 3, as from fxc and DXIL. Actual: 1 2.
// check: --target slang
// dialect: slang
// inputs: 1 2 0 0  3 4
cbuffer Inputs { column_major uint2x2 table; };
uint2 main() : SV_Target { return table[0]; }
