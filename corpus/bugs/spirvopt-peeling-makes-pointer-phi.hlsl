// spirv-opt 2026.4 `--loop-peeling`: invalid SPIR-V.
// Command:  glslangValidator -D -V -S comp -e main FILE && spirv-opt --redundancy-elimination --loop-peeling comp.spv -o out.spv
// Expected: valid code, as comp.spv is. Actual, from spirv-val: "Using pointers with OpPhi requires capability VariablePointers".
// Cause, from the emitted code: an access chain that is used after its loop gets a phi in the merge block.
// check: --target glslang --via 'spirv-opt --redundancy-elimination --loop-peeling {in} -o {out}'
// dialect: glslang
RWStructuredBuffer<int4> a;
[numthreads(1, 1, 1)]
void main()
{
    int4 b;
    while (a[0].y)
        a[0] = b;
    b.x = a[0].y;
}
