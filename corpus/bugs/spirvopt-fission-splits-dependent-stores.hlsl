// spirv-opt 2026.4 `--loop-fission`: a wrong result.
// Command:  glslangValidator -D -V -S frag -e main FILE && spirv-opt --loop-fission=4 frag.spv -o out.spv
// Expected: 3, which frag.spv computes. Actual: 2.
// Cause, from the emitted code: the store to `a` and the store to `a.x` go to two loops, one after the other.
// check: --target glslang --via 'spirv-opt --loop-fission=4 {in} -o {out}'
// dialect: glslang
int main() : SV_Target
{
    int2 a = 0;
    for (int b = 0; b < 2; a.x++, b++)
        a += a;
    return a.x;
}
