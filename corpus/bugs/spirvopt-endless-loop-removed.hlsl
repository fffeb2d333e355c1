// spirv-opt 2026.4, --eliminate-dead-code-aggressive: invalid SPIR-V.
// Command:  hlslsmith compile --passes none --emit spirv -o a.spv spirvopt-endless-loop-removed.hlsl &&
//           spirv-opt --eliminate-dead-branches --merge-return --eliminate-dead-code-aggressive a.spv -o b.spv && spirv-val b.spv
// Expected: valid code. Actual: "ID ... defined in block ... does not dominate its use".
// Cause, from the code before and after: the empty endless loop is replaced by a branch to its merge block. That block
// was unreachable, and its successor uses a value that the new path does not define.
// check: --target builtin-spirv --passes none --via 'spirv-opt --eliminate-dead-branches --merge-return --eliminate-dead-code-aggressive {in} -o {out}'
// inputs: 0
int a;
RWStructuredBuffer<int4> b;
void f(int c)
{
    if (c)
        while (1)
            ;
}
[numthreads(1, 1, 1)]
void main()
{
    int d = 0;
    while (1) {
        while (f(a), d++)
            ;
        if (d) {
            b[0]++;
            return;
        }
    }
}
