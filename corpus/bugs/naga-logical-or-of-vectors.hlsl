// naga 31.0.1, SPIR-V front end: a valid module is rejected.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv FILE && naga a.spv b.spv
// Expected: it translates. Actual: "Incompatible operands: LogicalOr".
// Likely cause: OpLogicalOr and OpLogicalAnd take vectors, and become operators of naga's that take only scalars.
// check: --target glslang --via naga
// dialect: glslang
int2 a, b;
int2 main() : SV_Target
{
    return a > 0 || b > 0;
}
