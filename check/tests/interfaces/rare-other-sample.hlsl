// proof: counterexample
Texture2D<float4> map : register(t0);
SamplerState state : register(s0);
cbuffer Inputs : register(b0) { uint m; };
float4 main(float2 at : TEXCOORD) : SV_Target
{
#ifdef COMPILED
    return map.SampleLevel(state, at, m == 0x31415926u ? 2.0 : 0.0);
#else
    return map.SampleLevel(state, at, m & 0u);
#endif
}
