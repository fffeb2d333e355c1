// spirv-opt 2026.4 `-O`, and so glslang 16.6 and 12.0 by default: invalid SPIR-V.
// Command:  glslangValidator -D -V -S frag -e main spirvopt-unreachable-in-continue.hlsl && spirv-val frag.spv
// Expected: valid code, as with -Od. Actual: "The continue construct ... is not structurally post dominated by the
// back-edge block".
// Cause, from the emitted code: once `g` is inlined into the continue construct, --eliminate-dead-branches ends the
// unreachable merge block of its `if` with OpUnreachable, which is a way out of that construct.
// check: --target glslang
// inputs: 3
// dialect: glslang
uint u;
uint g(uint x)
{
    if (x > u)
        return x + 1;
    else
        return x + 2;
}
uint main() : SV_Target
{
    uint i = 0;
    for (; i < u; i = g(i))
        ;
    return i;
}
