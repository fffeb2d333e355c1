// naga 31.0.1, HLSL back end: the output is not valid HLSL.
// Command:  dxc -T cs_6_0 -spirv -Fo a.spv FILE && naga a.spv b.hlsl && dxc -T cs_6_0 b.hlsl
// Expected: b.hlsl compiles. Actual: "too few elements in vector initialization", at `lines[int3(x, layer)]`.
// Cause, from the emitted code: a store to any array of textures gets an `int3`, also with one dimension.
// check: --target dxc --via naga-hlsl
// dialect: dxc2021
RWTexture1DArray<int4> lines : register(u0);
[numthreads(1, 1, 1)]
void main()
{
    lines[uint2(1, 0)] = 7;
}
