uint4 main(float4 at : SV_Position) : SV_Target
{
    uint p = (uint)at.x + 8 * (uint)at.y;
    if (p % 7 == 0) discard;
    return uint4(QuadReadAcrossX(p), QuadReadAcrossY(p), QuadReadAcrossDiagonal(p + 64 * IsHelperLane()), QuadReadLaneAt(p, 2));
}
