RWTexture2D<uint> marks : register(u3);
struct Out { float4 colour : SV_Target0; int2 pair : SV_Target2; float depth : SV_Depth; };
Out main(float2 uv : TEXCOORD0, nointerpolation int n : N, float4 p : SV_Position, bool front : SV_IsFrontFace)
{
    marks[uint2(p.xy)] = 99;
    if (n == 3)
        discard;
    Out o;
    o.colour = float4(uv, p.xy);
    o.pair = int2(-n, front);
    o.depth = uv.x * 0.5;
    return o;
}
