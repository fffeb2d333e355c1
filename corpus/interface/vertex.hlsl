// A vertex shader with attributes, system values and outputs that share registers.
cbuffer Bones : register(b0) { float4 offsets[4]; };

struct Outputs
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float fog : FOG;
    nointerpolation uint2 numbers : NUMBERS;
    float2 clip : SV_ClipDistance0;
};

Outputs main(float3 place : POSITION, float2 uv : TEXCOORD1, uint4 bones : BONES, uint vertex : SV_VertexID,
             uint instance : SV_InstanceID)
{
    Outputs o;
    o.position = float4(place, 1);
    for (uint i = 0; i < (vertex & 3); i++)
        o.position += offsets[(bones.y + i) & 3];
    o.uv = uv.yx;
    o.fog = place.z;
    o.numbers = uint2(vertex, instance + bones.w);
    o.clip = place.xy - 0.5;
    return o;
}
