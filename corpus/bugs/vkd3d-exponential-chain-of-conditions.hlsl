// vkd3d 2.1, HLSL optimiser: compile time is exponential in a chain of conditions that each depend on the last.
// Command:  vkd3d-compiler -x hlsl -p ps_5_0 -b d3d-asm vkd3d-exponential-chain-of-conditions.hlsl
// Expected: it compiles at once, as with [loop]. Actual: 0.06 s for 12 trips and 0.5 s for 14; these 32 are reported
// as a hang. The same `if` written out 14 times, or as `?:`, is as slow.
// Likely cause, from a backtrace: one function recurses through operands, and visits a shared one once for each path.
// check: --target vkd3d --time-limit 3s
// inputs: 8
// dialect: vkd3d
uint u;
uint main() : SV_Target
{
    uint h = u;
    [unroll] for (int i = 0; i < 32; i++)
        if (h & 8)
            h = h * 31 + 1;
    return h;
}
