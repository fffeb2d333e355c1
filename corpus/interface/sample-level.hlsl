// Sampling of every texture at a given level, and by gradients.
Texture1D<float4> line1 : register(t0);
Texture2D<float4> plane : register(t1);
Texture2DArray<float2> planes : register(t2);
Texture3D<float4> volume : register(t3);
TextureCube<float4> cube : register(t4);
SamplerState first : register(s0);
SamplerState second : register(s2);

struct Colours { float4 a : SV_Target0; float4 b : SV_Target1; float4 c : SV_Target2; };

Colours main(float4 position : SV_Position)
{
    float2 uv = position.xy / 16;
    Colours result = (Colours)0;
    for (uint level = 0; level <= (uint)position.x % 3; level++)
        result.a = plane.SampleLevel(first, uv, level, int2(-2, 1));
    result.b.x = line1.SampleLevel(second, uv.x, 0).z;
    result.b.yz = planes.SampleLevel(second, float3(uv, 2), 1).yx;
    result.b.w = volume.SampleLevel(first, float3(2 * uv, 0.375), 0).y;
    result.c.xy = cube.SampleLevel(first, float3(uv - 0.25, -1), 0).xw;
    result.c.zw = plane.SampleGrad(second, uv, float2(0.125, 0), float2(0, uv.y)).xy;
    return result;
}
