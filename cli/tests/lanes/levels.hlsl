// contents: map (size 16x16, levels 4)
Texture2D<float4> map : register(t0);
SamplerState state : register(s0);

float4 main(float4 at : SV_Position) : SV_Target
{
    if (at.x == 2.5) discard;
    return map.Sample(state, at.xy * at.yx / 64);
}
