// naga 31.0.1, SPIR-V front end: a wrong result.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv FILE && naga a.spv b.spv
// Expected: 0, which a.spv computes. Actual: 10.
// Cause, from the emitted code and naga's source: OpSMod is computed in floats, which round above 2^24.
// check: --target glslang --via naga
// dialect: glslang
int main() : SV_Target
{
    int a = 0;
    while (a++ < 1)
        ;
    return 1822981770 % a;
}
