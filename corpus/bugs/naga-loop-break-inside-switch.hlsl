// naga 30.0.1 and 31.0.1, SPIR-V front end: a wrong result. A branch from inside a switch to the merge of the loop around it
// leaves only the switch.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv naga-loop-break-inside-switch.hlsl && naga a.spv b.spv
// Expected: 0 in columns 3 to 7 and 5 elsewhere, which a.spv computes. Actual: 5 everywhere.
// Cause, from `naga a.spv b.wgsl`: the branch becomes a plain `break`. spirv-opt's merge-return writes such a branch
// for every `return` in a switch in a loop.
// check: --target glslang --via naga
// dialect: glslang
int main(float4 a : SV_Position) : SV_Target
{
    int b;
    for (b = 1; b < 5; b++)
        switch (b) {
        default:
            if (a.x > 3)
                return 0;
        }
    return b;
}
