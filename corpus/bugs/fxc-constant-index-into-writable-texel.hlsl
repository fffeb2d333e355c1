// fxc 10.0: a crash. A constant index into a texel of a writable texture.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-constant-index-into-writable-texel.hlsl
// Expected: valid code, as from DXC. Actual: "internal error: failed to emit instruction".
// check: --target fxc
// inputs:
// contents: a (size 1x1) = 0
// dialect: fxc
RWTexture2D<int4> a;
int main() : SV_Target
{
    return a[(int2)0][1];
}
