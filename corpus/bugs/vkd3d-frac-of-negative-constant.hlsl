// vkd3d 2.1, HLSL constant folding: a wrong result. `frac` of a negative constant is negative.
// Command:  vkd3d-compiler -x hlsl -b d3d-asm -p ps_5_0 vkd3d-frac-of-negative-constant.hlsl
// Expected: 0.75, as its `frc` gives for the same value at run time. Actual: `mov o0.x, l(-0.25)`.
// Cause, from the emitted code: the fold takes away the part rounded towards zero, not the floor.
// check: --target vkd3d
float main() : SV_Target
{
    return frac(-2.25);
}
