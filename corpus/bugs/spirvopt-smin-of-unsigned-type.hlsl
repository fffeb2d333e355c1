// spirv-opt 2026.4, constant folding: a wrong result. SMin of constants is folded as UMin if their type is unsigned.
// Command:  spirv-as spirvopt-smin-of-unsigned-type.spvasm -o a.spv && spirv-opt -O a.spv -o b.spv
// The .spvasm beside this file is this shader with every integer typed as unsigned. That is valid: in SPIR-V the
// instruction says whether its operands are signed.
// Expected: -1. Actual: 0. SMax is folded likewise.
// check: --compile-cmd 'sh -c "spirv-as --target-env spv1.0 spirvopt-smin-of-unsigned-type.spvasm -o $1" {in} {out}' --via spirv-opt
int main() : SV_Target
{
    return min(0, -1);
}
