// spirv-opt 2026.4 `--loop-fission`: invalid SPIR-V.
// Command:  hlslsmith compile FILE --emit spirv --passes none --loops header-test --values variables -o in.spv &&
//           spirv-opt --ssa-rewrite --loop-peeling --loop-fission=4 in.spv -o out.spv
// Expected: valid code, as without the last pass. Actual, from spirv-val: "OpPhi's incoming basic block is not a predecessor".
// Cause, from the emitted code: the phis after the second loop name the header of the first.
// check: --passes none --loops header-test --values variables --via 'spirv-opt --ssa-rewrite --loop-peeling --loop-fission=4 {in} -o {out}'
// dialect: slang
RWStructuredBuffer<int4> a;
[numthreads(1, 1, 1)]
void main(int b : SV_DispatchThreadID)
{
    int c = 0, d = 5;
    while (d--) {
        c = c++;
        b++;
        c++;
    }
    a[b + c]++;
}
