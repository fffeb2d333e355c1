// spirv-opt 2026.4, constant folding: a wrong result. SMin of constants is folded as UMin if their type is unsigned.
// Command:  hlslsmith compile --passes none --emit spirv -o a.spv spirvopt-smin-of-unsigned-type.hlsl && spirv-opt -O a.spv -o b.spv
// Expected: -1. Actual: 0, from `OpExtInst %uint SMin %uint_0 %minus_1`.
// In SPIR-V the instruction says whether its operands are signed, and the type does not.
// check: --target builtin-spirv --passes none --via spirv-opt
int main() : SV_Target
{
    return min(0, -1);
}
