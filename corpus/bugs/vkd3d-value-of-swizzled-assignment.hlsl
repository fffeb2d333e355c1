// vkd3d 2.1, HLSL front end: a wrong result. The value of an assignment to a swizzle comes out in xyzw order.
// Command:  vkd3d-compiler -x hlsl -b d3d-asm -p ps_5_0 vkd3d-value-of-swizzled-assignment.hlsl
// Expected: (1, 2). Actual: `mov o0.xy, l(2, 1, 0, 0)`. So too for `+=` and prefix `++`. The store itself is right.
// Cause: add_assignment() in hlsl.y permutes the right side to fit the write mask, and then takes that permuted
// value as the value of the expression.
// check: --target vkd3d
int2 main() : SV_Target
{
    int2 a;
    return a.yx = int2(1, 2);
}
