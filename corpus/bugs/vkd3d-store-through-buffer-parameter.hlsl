// vkd3d 2.1: a wrong result. A store to a buffer that a function takes as a parameter is dropped.
// Command:  vkd3d-compiler -x hlsl -p cs_5_0 -b d3d-asm vkd3d-store-through-buffer-parameter.hlsl
// Expected: 77 in four elements, as from fxc and DXC. Actual: the code is only `ret`. With a constant index, vkd3d crashes.
// check: --target vkd3d
RWStructuredBuffer<uint4> results : register(u0);
void set(RWStructuredBuffer<uint4> buffer, uint index) { buffer[index] = 77; }
[numthreads(4, 1, 1)]
void main(uint index : SV_GroupIndex) { set(results, index); }
