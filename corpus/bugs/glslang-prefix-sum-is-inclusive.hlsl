// glslang 16.6: a wrong result. `WavePrefixSum` counts the lane's own value.
// Command:  glslang -D -V --target-env vulkan1.1 -e main -S comp glslang-prefix-sum-is-inclusive.hlsl
// Expected: 0 1 3 6, as from DXC. Actual: 1 3 6 10, from an `InclusiveScan`.
// check: --target glslang
// dialect: glslang
RWStructuredBuffer<uint> results;
[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex)
{
    results[i] = WavePrefixSum(i + 1);
}
