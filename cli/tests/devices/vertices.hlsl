StructuredBuffer<float4> offsets;
struct Out { float4 position : SV_Position; int2 pair : PAIR; float one : ONE; };
Out main(float3 corner : POSITION, uint n : N, uint id : SV_VertexID)
{
    Out o;
    o.position = float4(corner, -1) + offsets[id];
    o.pair = int2(-(int)n, id);
    o.one = corner.y;
    return o;
}
