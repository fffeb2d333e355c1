// naga 31.0.1, HLSL back end: a wrong result. Known before, as https://github.com/gfx-rs/wgpu/issues/4558.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv FILE && naga a.spv b.hlsl
// Expected: 3, which a.spv computes. Actual: 2.
// Cause, from the emitted code: the continuing block is written before the body, so the body's values are computed
// again in it, after the variables that they read have changed. The text can also grow exponentially that way.
// check: --target glslang --via naga-hlsl
// inputs: 2
// dialect: glslang
uint n;
uint main() : SV_Target
{
    uint i = 0;
    do
        ;
    while (i++ < n);
    return i;
}
