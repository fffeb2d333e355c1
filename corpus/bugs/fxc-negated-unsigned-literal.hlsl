// fxc 10.0: a wrong result. The negation of a `uint` constant above 2^31 is folded to `0x80000000`. So is an `int` product that overflows.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-negated-unsigned-literal.hlsl
// Expected: 4, as from vkd3d and DXC, and from fxc if a variable holds the value. Actual: INT_MIN.
// check: --target fxc
// dialect: fxc
int main() : SV_Target
{
    return -0xfffffffcu;
}
