// spirv-opt 2026.4 `--merge-blocks`: invalid SPIR-V.
// Command:  glslangValidator -D -V -S frag -e main FILE && spirv-opt --merge-blocks frag.spv -o out.spv && spirv-val out.spv
// Expected: valid code, as frag.spv is. Actual: "The continue construct ... is not structurally post dominated by the
// back-edge block".
// Cause, from the emitted code: the header becomes its own continue target, although the back edge is in a later block.
// check: --target glslang --via 'spirv-opt --merge-blocks {in} -o {out}'
// dialect: glslang
static int a;
void f(inout int b)
{
    int c = 2;
    while (c -= 1)
        b++;
}
int main() : SV_Target
{
    a = 0;
    do
        ;
    while (f(a), 0);
    return a;
}
