// Slang 2026.14.1: a wrong result. Render targets are located in the order of their declaration, not by their semantics.
// Command:  slangc -target spirv -entry main -stage fragment -o a.spv slang-targets-in-order-of-declaration.hlsl
// Expected: 1 in target 0 and 2 in target 1, as from DXIL. Actual: the reverse.
// check: --target slang
// dialect: slang
int main(out int a : SV_Target1) : SV_Target0
{
    a = 2;
    return 1;
}
