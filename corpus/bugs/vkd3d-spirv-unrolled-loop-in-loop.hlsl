// vkd3d 2.1, HLSL to SPIR-V: invalid SPIR-V. A value is used outside the branch that computes it.
// Command:  vkd3d-compiler -x hlsl -p ps_5_0 -b spirv-binary -o a.spv vkd3d-spirv-unrolled-loop-in-loop.hlsl && spirv-val a.spv
// Expected: valid code. Actual: "ID ... defined in block ... does not dominate its use".
// Cause, from the emitted code: each unrolled trip is an `if` of its own, and later trips reuse the first one's load
// of `a` (as `a + 2`, `a + 3`). In TPF that is a register and does no harm.
// check: --target vkd3d-spirv
// inputs: 1
// dialect: vkd3d
uint u;
uint main() : SV_Target
{
    uint a = u, b = 0;
    [loop] while (true)
    {
        [unroll(4)] for (; a < u; a++)
            b++;
        break;
    }
    return b;
}
