// Slang 2026.14.1: invalid SPIR-V. A case with a branch in it falls into a case that only breaks.
// Command:  slangc slang-fall-through-into-break.hlsl -target spirv -stage fragment -entry main -o a.spv && spirv-val a.spv
// Expected: valid code that gives 10. Actual: "Case construct that targets ... has invalid branch to block ...".
// check: --target slang
// inputs: 3 1
// dialect: slang
uint2 u;
uint main() : SV_Target
{
    uint h = 0;
    switch (u.x) {
    default:
        if (u.y)
            h += 2;
        else
            h += 3;
        h *= 5;
    case 1:
        break;
    }
    return h;
}
