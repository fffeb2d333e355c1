// naga 31.0.1, SPIR-V front end: a wrong result.
// Command:  hlslsmith compile FILE --emit spirv -o a.spv && naga a.spv b.spv
// Expected: -1, which a.spv computes. Actual: 2147483647.
// Cause, from the emitted code: OpShiftRightArithmetic on an unsigned type becomes OpShiftRightLogical. In SPIR-V the
// instruction says whether its operands are signed.
// check: --via naga
// inputs: 0xfffffffe
int a;
int main() : SV_Target
{
    return a >> 1;
}
