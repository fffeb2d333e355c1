// vkd3d 2.1, HLSL front end: a segmentation fault. A `do` loop has a `continue`, and its condition is an assignment.
// Command:  vkd3d-compiler -x hlsl -p ps_5_0 -b d3d-asm vkd3d-continue-before-assigning-condition.hlsl
// Expected: it compiles, and gives 0. Actual: it reads through a null pointer. So too for `a -= 1`, but not `--a > 0`.
// Likely cause: resolve_loop_continue() in hlsl.y clones the condition, and takes the clone's last instruction for its
// value. Here that is a store, which has no type.
// check: --target vkd3d
// dialect: vkd3d
int main() : SV_Target
{
    int a = 3;
    do
        continue;
    while (--a);
    return a;
}
