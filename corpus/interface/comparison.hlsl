// Samplers that compare.
Texture2D<float> shadow : register(t0);
SamplerComparisonState nearer : register(s1);

void main(float4 position : SV_Position, out float2 lit : SV_Target0, out float4 corners : SV_Target1)
{
    float2 uv = position.xy / 16;
    lit = shadow.SampleCmp(nearer, uv, 0.53125);
    for (uint i = 0; i < (uint)position.x % 3; i++)
        lit.y = shadow.SampleCmpLevelZero(nearer, uv, 0.28125 + i * 0.25, int2(1, 0));
    corners = shadow.GatherCmp(nearer, uv + 0.03125, 0.46875);
}
