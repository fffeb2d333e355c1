// proof: proved
cbuffer Inputs { float3 tint; };
float4 main(float4 p : SV_Position) : SV_Target
{
    float3 c = tint * p.x;
    if (sin(c.x) > 0.25)
        c = c.yzx;
    return float4(pow(c / (c + 1.0), 0.45), 1);
}
