// spirv-opt 2026.4, --loop-fusion: a segmentation fault on valid SPIR-V.
// Command:  hlslsmith compile --passes none --emit spirv -o a.spv spirvopt-loop-fusion-crash.hlsl &&
//           spirv-opt --loop-fusion=64 a.spv -o b.spv
// It dies in LoopFusion::UsedInContinueOrConditionBlock.
// Likely cause: it finds no condition block in a loop whose test is in its body, and goes on without one.
// check: --target builtin-spirv --passes none --via 'spirv-opt --loop-fusion=64 {in} -o {out}'
// inputs: 0
uint u;
uint main() : SV_Target
{
    uint a = u;
    while (a++)
        ;
    while (--a)
        ;
    return a;
}
