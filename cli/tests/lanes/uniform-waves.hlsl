// No lane is ever missing, so every device with waves promises this.
RWStructuredBuffer<uint4> results : register(u0);

[numthreads(32, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    results[thread] = uint4(WaveActiveSum(thread), WavePrefixSum(thread), WaveActiveBallot(thread & 1).x, WaveGetLaneCount());
}
