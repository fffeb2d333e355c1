// profile: ps_5_1
// A texture and a sampler that differ from pixel to pixel.
Texture2D<float4> maps[4] : register(t3, space1);
SamplerState samplers[2] : register(s20);

float4 main(float4 position : SV_Position) : SV_Target
{
    uint x = position.x;
    return maps[NonUniformResourceIndex(x & 3)].SampleLevel(samplers[NonUniformResourceIndex(x >> 2)], position.xy / 16, 0);
}
