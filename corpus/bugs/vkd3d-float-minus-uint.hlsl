// vkd3d 2.1, HLSL front end: a wrong result. In `float - uint` the uint is negated before it becomes a float.
// Command:  vkd3d-compiler -x hlsl -b d3d-asm -p ps_5_0 vkd3d-float-minus-uint.hlsl
// Expected: 1.5. Actual: 4294967296.0, from `ineg`, `utof`, `add`. Constants too: `31.0 - 1u`.
// Cause, from the emitted code: `a - b` is built as `a + (-b)` before the operands get their common type.
// check: --target vkd3d
// inputs: 1
uint a;
float main() : SV_Target
{
    return 2.5 - a;
}
