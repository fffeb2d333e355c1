// Several targets with a gap between them, depth and coverage.
struct Outputs
{
    float4 colour : SV_Target0;
    int2 pair : SV_Target3;
    uint single : SV_Target1;
    float depth : SV_Depth;
    uint coverage : SV_Coverage;
};

Outputs main(float4 position : SV_Position, uint coverage : SV_Coverage)
{
    Outputs o = (Outputs)0;
    for (uint i = 0; i < (uint)position.x; i++)
    {
        o.depth += 0.0625;
        if (i == (uint)position.y)
            return o;
        o.pair -= int2(i, 1);
    }
    o.colour = position.yxyx;
    o.single = o.pair.x;
    o.coverage = coverage;
    return o;
}
