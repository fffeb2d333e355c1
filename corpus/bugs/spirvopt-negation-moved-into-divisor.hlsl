// spirv-opt 2026.4 `--simplify-instructions`: a defined division becomes an undefined one.
// Command:  glslangValidator -D -V -S frag -e main FILE && spirv-opt --simplify-instructions frag.spv -o out.spv
// Expected: INT_MIN, which frag.spv computes. Actual: undefined behaviour.
// Cause, from the emitted code: -(x / 1) becomes x / -1, which overflows for INT_MIN.
// check: --target glslang --via 'spirv-opt --simplify-instructions {in} -o {out}'
// inputs: 1
// dialect: glslang
int a;
int main() : SV_Target
{
    return -((a << 31) / int4(1, 1, 1, 2));
}
