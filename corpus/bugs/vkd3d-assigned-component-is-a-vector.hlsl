// vkd3d 2.1, HLSL front end: a wrong result. The value of an assignment to one component is a vector, not a scalar.
// Command:  vkd3d-compiler -x hlsl -b d3d-asm -p ps_5_0 vkd3d-assigned-component-is-a-vector.hlsl
// Expected: (10, 15), as for `mul(v.x, int2(2, 3))`. Actual: (10, 10). Not compared with fxc.
// Cause, from the emitted code: the assignment has type int1, so `mul` takes a dot product of one component.
// check: --target vkd3d
// inputs: 5
int a;
int2 main() : SV_Target
{
    int2 v = 0;
    return mul(v.x = a, int2(2, 3));
}
