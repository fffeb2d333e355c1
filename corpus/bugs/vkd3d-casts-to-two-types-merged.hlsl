// vkd3d 2.1, HLSL optimiser: a wrong result. Two casts of one value to different types become one vector cast.
// Command:  vkd3d-compiler -x hlsl -b d3d-asm -p ps_5_0 vkd3d-casts-to-two-types-merged.hlsl
// Expected: (1, 1). Actual: (1, 0x3f800000), from `itof r0.xy, r0.x`.
// Cause, from the emitted code: expressions with one operator and one source are vectorised without comparing
// their result types, so the cast to uint takes the type of the cast to float.
// check: --target vkd3d
// inputs: 0
int a;
uint2 main() : SV_Target
{
    int c = a + 1;
    float f = c;
    uint u = c;
    return uint2(f, u);
}
