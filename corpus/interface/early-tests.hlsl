// Early depth tests, and distances as inputs.
RWTexture2D<float> seen : register(u1);

[earlydepthstencil]
float main(float4 position : SV_Position, float clip : SV_ClipDistance, float2 cull : SV_CullDistance) : SV_Target
{
    seen[uint2(position.xy)] = cull.y;
    return clip;
}
