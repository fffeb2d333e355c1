// SwiftShader from Chromium 156.0.8078.159 (Debian 12), driver: a wrong result on valid SPIR-V.
// Command:  glslang -D -V -Od -e main -S frag FILE (16.6), drawn on 8x8 pixels.
// Expected: 2, as on lavapipe 26.2.3. Actual: 1.
// Likely cause: its own copy of spirv-opt unrolls the loop and drops the effects of the last, failing test, as in
// ../known-bugs/spirvopt-unroll-drops-last-test.hlsl.
// check: --compile-cmd 'glslangValidator -D -V -Od -S frag -e main -o {out} {in}' --oracle gpu --adapter SwiftShader
uint main() : SV_Target
{
    uint n = 0;
    [unroll] while (n++ < 1)
        ;
    return n;
}
