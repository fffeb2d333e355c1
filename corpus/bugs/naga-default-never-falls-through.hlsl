// naga 31.0.1, SPIR-V front end: a wrong result.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv FILE && naga a.spv b.spv
// Expected: 1, which a.spv computes. Actual: 0.
// Cause, from the emitted code: the default leaves the switch, and skips the block of the case that it falls into.
// check: --target glslang --via naga
// inputs: 0
// dialect: glslang
int a;
int main() : SV_Target
{
    int b = 0;
    switch (a) {
    default:
        b++;
    case 1:;
    }
    return b;
}
