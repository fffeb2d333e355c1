// SPIRV-Cross 1.4.357, HLSL back end: a wrong result. The continue block is written out again at each `continue`, so the
// lanes of a module with `MaximallyReconvergesKHR` no longer meet at a wave operation in it.
// Command:  spirv-cross --hlsl --shader-model 60 a.spv, on the in-house compiler's SPIR-V with the options below
// Expected: one ballot for all lanes of a trip. Actual: one in each arm of the `if`.
// check: --target builtin-spirv --values variables --loops conditional-back-edge --passes none --via spirv-cross-hlsl
// dialect: dxil2021
int main(float a : SV_Position) : SV_Target
{
    int b = a;
    while (b += WaveActiveBallot(1), b < 1)
        if (b)
            continue;
    return b;
}
