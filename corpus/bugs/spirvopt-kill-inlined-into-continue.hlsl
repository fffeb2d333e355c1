// spirv-opt 2026.4 `--inline-entry-points-exhaustive`: invalid SPIR-V.
// Command:  glslangValidator -D -V -S frag -e main FILE && spirv-opt --inline-entry-points-exhaustive frag.spv -o out.spv
// Expected: valid code, as frag.spv is. Actual, from spirv-val: "The continue construct ... is not structurally post
// dominated by the back-edge block".
// Cause, from the emitted code: the function that wraps OpKill is inlined into a loop inside a continue construct.
// check: --target glslang --via 'spirv-opt --inline-entry-points-exhaustive {in} -o {out}'
// inputs: 0
// dialect: glslang
int a;
void f()
{
    while (1)
        clip(a);
}
int main() : SV_Target
{
    if (a)
        for (;; f())
            ;
    return 1;
}
