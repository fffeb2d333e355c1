// naga 31.0.1, SPIR-V front end: a wrong result.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv FILE && naga a.spv b.spv
// Expected: 0, which a.spv computes. Actual: 1.
// Cause, from the emitted code: a case that shares the default's block runs on into the next case.
// check: --target glslang --via naga
// inputs: 0
// dialect: glslang
int a;
int main() : SV_Target
{
    int b = a;
    switch (b) {
    default:
    case 0:
        break;
    case 1:
        b++;
    }
    return b;
}
