// Samples with a least level, and arrays of cubes.
Texture2D<float4> plane : register(t0);
TextureCubeArray<float> cubes : register(t1);
Texture1DArray<float> lines : register(t2);
SamplerState nearest : register(s0);
SamplerComparisonState nearer : register(s1);

void main(float4 position : SV_Position, out float4 a : SV_Target0, out float4 b : SV_Target1)
{
    float2 uv = position.xy / 16;
    a.x = plane.Sample(nearest, uv, int2(1, 0), 1).y;
    a.y = plane.SampleBias(nearest, uv, 0.5, int2(0, 1), 1).z;
    a.z = plane.SampleGrad(nearest, uv, float2(0.0625, 0), float2(0, 0.0625), int2(0, 0), 2).w;
    a.w = plane.SampleCmp(nearer, uv, 0.53125, int2(-8, 7), 1);
    b.x = cubes.SampleLevel(nearest, float4(-uv, 1, 1), 0);
    b.y = lines.SampleGrad(nearest, float2(uv.x, 2), 0.25, 0, 1);
    b.zw = plane.GatherCmp(nearer, uv + 0.03125, 0.46875, int2(position.y, -20)).xz;
}
