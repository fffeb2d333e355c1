// contents: wrapped (filter point, address wrap)
// contents: shadow (filter point)
Texture1DArray<uint> rows;
Texture2D<float4> plane;
Texture2D<float> depths;
Texture3D<int2> volume;
TextureCube<float3> cube;
SamplerState wrapped;
SamplerComparisonState shadow;
RWTexture2DArray<float4> layers;
RWTexture3D<int> cells;
[numthreads(4, 4, 1)] void main(uint3 id : SV_DispatchThreadID)
{
    float2 uv = (id.xy + 0.25) / 8;
    layers[uint3(id.xy, 0)] = plane.SampleLevel(wrapped, uv + 1, 1);
    layers[uint3(id.xy, 1)] = plane.GatherGreen(wrapped, uv + 0.015625);
    layers[uint3(id.xy, 2)] =
        float4(cube.SampleLevel(wrapped, float3(uv, -1), 0), depths.SampleCmpLevelZero(shadow, uv + 0.015625, 0.4));
    cells[id] = rows.Load(int3(id.xy, 2)) + volume.Load(int4(id.xy, 1, 1)).y;
}
