// spirv-opt 2026.4 `--loop-unroll-partial`: invalid SPIR-V.
// Command:  glslangValidator -D -V -S comp -e main FILE && spirv-opt --loop-unroll-partial=2 comp.spv -o out.spv
// Expected: valid code, as comp.spv is. Actual, from spirv-val: "definition does not dominate its parent".
// Cause, from the emitted code: the loop's merge block is copied, and later uses still name the values of the old one.
// check: --target glslang --via 'spirv-opt --loop-unroll-partial=2 {in} -o {out}'
// dialect: glslang
static int a;
RWStructuredBuffer<int4> b;
int f()
{
    if (a)
        return 0;
    else
        return 0;
}
[numthreads(1, 1, 1)]
void main(int c : SV_DispatchThreadID)
{
    a = 0;
    while (a < 1) {
        int d = 1;
        [unroll] while (d++ <= 3)
            c = f();
        a++;
    }
    b[0] = c;
}
