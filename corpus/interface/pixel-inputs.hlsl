// Inputs that share registers, in each mode of interpolation.
struct Inputs
{
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float fog : FOG;
    noperspective float3 screen : TEXCOORD3;
    nointerpolation float level : LEVEL;
    uint2 material : MATERIAL1;
    centroid float shade : SHADE;
    float weights[3] : WEIGHT;
    uint primitive : SV_PrimitiveID;
    bool front : SV_IsFrontFace;
};

void main(Inputs i, out float4 colour : SV_Target0, out uint4 numbers : SV_Target1)
{
    colour = float4(i.uv.y, i.fog, i.screen.z, i.level);
    for (uint k = 0; k < (uint)i.position.x % 4; k++)
        colour.x = i.weights[k];
    numbers = uint4(i.material.yx, i.primitive + (i.front ? 10 : 20), asuint(i.shade));
}
