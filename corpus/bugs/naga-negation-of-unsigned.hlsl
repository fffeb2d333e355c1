// naga 31.0.1, SPIR-V front end: a valid module is rejected.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv FILE && naga a.spv b.spv
// Expected: it translates. Actual: "Operation Negate can't work with".
// Likely cause: OpSNegate may have an unsigned type, which naga's negation may not, and no cast is put around it.
// check: --target glslang --via naga
// dialect: glslang
uint a;
uint main() : SV_Target
{
    return -a;
}
