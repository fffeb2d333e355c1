// fxc 10.0: a crash. A run-time index into the result of a structured buffer's `Load`.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-index-into-structured-load.hlsl
// Expected: valid code, as from DXIL. Actual: "internal error: operand type mismatch".
// check: --target fxc
// inputs: 1
// dialect: fxc
int a;
StructuredBuffer<int3> b;
int main() : SV_Target
{
    return b.Load(0)[a];
}
