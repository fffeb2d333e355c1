// Sampling whose level comes from derivatives.
Texture2D<float4> albedo : register(t0);
SamplerState smooth : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD0) : SV_Target
{
    return float4(albedo.Sample(smooth, uv).zx, albedo.SampleBias(smooth, position.xy / 16, 1, int2(1, 2)).yw);
}
