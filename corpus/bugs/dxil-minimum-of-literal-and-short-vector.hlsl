// DXC 1.9, DXIL: a crash. `min` of a literal and a constant vector of minimum precision.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-minimum-of-literal-and-short-vector.hlsl
// Expected: valid code, as from fxc. Actual: "llvm::cast<X>() argument of incompatible type".
// check: --target dxc-dxil
// dialect: dxil2021
int main() : SV_Target
{
    min(0, (min16float2)0);
    return 0;
}
