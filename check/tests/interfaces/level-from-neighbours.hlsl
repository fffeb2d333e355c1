// proof: partial
// contents: map (size 8x8, levels 3)
Texture2D<float4> map : register(t0);
SamplerState state : register(s0);
float4 main(float2 at : TEXCOORD) : SV_Target
{
    return map.Sample(state, at);
}
