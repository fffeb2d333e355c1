// Gathers of each channel, with offsets.
Texture2D<float4> plane : register(t0);
Texture2DArray<uint4> planes : register(t1);
SamplerState nearest : register(s0);

void main(float4 position : SV_Position, out float4 colour : SV_Target0, out uint4 numbers : SV_Target1)
{
    float2 uv = (position.xy + 0.5) / 16;
    colour = plane.Gather(nearest, uv, int2(1, -1)) + plane.GatherAlpha(nearest, uv).wzyx;
    for (int i = 0; i < (int)position.y % 3; i++)
        colour += plane.GatherGreen(nearest, uv, int2(i, 1));
    numbers = planes.GatherBlue(nearest, float3(uv, 1));
}
