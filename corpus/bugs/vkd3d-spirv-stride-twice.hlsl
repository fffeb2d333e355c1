// vkd3d 2.1, HLSL to SPIR-V: invalid output. Two storage buffers with one stride decorate their array type twice.
// Command:  vkd3d-compiler -x hlsl -p cs_6_0 -b spirv-binary --buffer-uav=storage-buffer -o a.spv vkd3d-spirv-stride-twice.hlsl
// Expected: valid code. Actual: spirv-val refuses the second `ArrayStride`.
// check: --target vkd3d-spirv
// inputs:
// contents: a (size 1) = 0
// contents: b (size 1) = 0
// dialect: vkd3d
RWStructuredBuffer<int3> a : register(u5), b : register(u0);
[numthreads(1, 1, 1)]
void main()
{
    a[0]++;
    b[0]++;
}
