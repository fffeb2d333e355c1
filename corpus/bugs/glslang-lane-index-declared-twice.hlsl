// glslang 16.6: invalid output. Two uses of `WaveGetLaneIndex` declare its built-in variable twice.
// Command:  glslang -D -V --target-env vulkan1.3 -e main -S comp glslang-lane-index-declared-twice.hlsl
// Expected: valid code, as from DXC. Actual: spirv-val refuses the duplicate inputs.
// check: --target glslang
// dialect: glslang
RWStructuredBuffer<uint> a;
[numthreads(1, 1, 1)]
void main()
{
    if (WaveActiveMax(WaveGetLaneIndex()))
        ;
    a[0] = WaveReadLaneFirst(WaveGetLaneIndex());
}
