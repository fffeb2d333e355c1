// Inputs and outputs that are chosen at run time, and several distances.
struct Outputs
{
    float4 position : SV_Position;
    float4 rows[3] : ROW;
    float clip : SV_ClipDistance0;
    float3 more : SV_ClipDistance1;
    float2 cull : SV_CullDistance;
};

void main(uint vertex : SV_VertexID, float4 place : SV_Position, float4 weights[3] : WEIGHT, out Outputs o)
{
    o = (Outputs)0;
    o.position = place;
    for (uint i = 0; i <= vertex % 3; i++)
        o.rows[i] = weights[2 - i];
    o.clip = place.x;
    o.more = place.wzy;
    o.cull = place.zw;
}
