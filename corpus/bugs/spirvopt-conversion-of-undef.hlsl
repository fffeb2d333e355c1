// spirv-opt 2026.4, as DXC 1.9 runs it: undefined code. `--vector-dce` gives `OpConvertFToS` an undefined component,
// which may not fit the integer.
// Command:  dxc -T ps_6_0 -spirv -Fo a.spv spirvopt-conversion-of-undef.hlsl
// Expected: a defined conversion, as from fxc. Actual: one whose behaviour SPIR-V leaves undefined.
// check: --target dxc
// contents: a (size 2) = 0
// dialect: dxc2021
ByteAddressBuffer a;
int main() : SV_Target
{
    return ((int2)(a.Load2(0) + 0.5)).x;
}
