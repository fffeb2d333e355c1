// SwiftShader from Chromium 156.0.8078.159 (Debian 12), driver: a wrong result on valid SPIR-V.
// Command:  glslang -D -V -e main -S frag FILE (16.6, with or without -Od), drawn on 8x8 pixels.
// Expected: 7 in column 1. Actual: 0. Lavapipe 26.2.3 gives 7.
// A value loaded in a loop and used after it is lost in a lane that leaves before the rest of its quad.
// Arrays and read-write buffers show it too: the lane then gets zero, or what it stored after the load.
// check: --target glslang --oracle gpu --adapter SwiftShader
// inputs: 5 0 0 0 7 0 0 0
cbuffer Inputs : register(b0) { uint4 u[2]; };
uint4 main(float4 pos : SV_Position) : SV_Target
{
    uint n = pos.x, v;
    do v = u[n & 1].x; while (n++ < 1);
    return v;
}
