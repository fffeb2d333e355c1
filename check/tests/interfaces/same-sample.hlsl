// proof: proved
Texture2D<float4> map : register(t0);
SamplerState state : register(s0);
float4 main(float2 at : TEXCOORD) : SV_Target
{
    return map.SampleLevel(state, at, 1.0) + map.Gather(state, at.yx, int2(1, 0)).wzyx;
}
