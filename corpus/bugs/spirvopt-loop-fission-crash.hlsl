// spirv-opt 2026.4, --loop-fission: a segmentation fault on valid SPIR-V.
// Command:  hlslsmith compile --passes none --loops conditional-back-edge --emit spirv -o a.spv spirvopt-loop-fission-crash.hlsl &&
//           spirv-opt --loop-fission=4 a.spv -o b.spv
// It dies in ComputeRegisterLiveness::ComputePhiUses.
// check: --target builtin-spirv --passes none --loops conditional-back-edge --via 'spirv-opt --loop-fission=4 {in} -o {out}'
int main() : SV_Target
{
    int a = 0, b = 0, c = 0;
    while (c++) {
        a++;
        b++;
    }
    return b + a;
}
