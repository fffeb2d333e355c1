// vkd3d 2.1: a wrong result. The negation of a float becomes the negation of its bits as an integer.
// Command:  vkd3d-compiler -x hlsl -p ps_5_0 -e main -b d3d-asm -o a.asm vkd3d-float-modifier-on-integer.hlsl
// Expected: 0x3f800001, as its SPIR-V gives. Actual: 0x40800001.
// Cause, from the emitted code: `iadd o0.x, -cb0[0].x, cb0[0].y`, where `-` is two's complement.
// With `abs` in place of `-` it emits `iadd o0.x, |cb0[0].x|, ...`, a modifier that only float instructions have.
// check: --target vkd3d
// inputs: 0xbf800000 1
uniform float a;
uniform int b;
int main() : SV_Target
{
    return asint(-a) + b;
}
