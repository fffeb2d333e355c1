// dialect: dxc2021
// The operations of shader model 6.5, and numbers of 64 bits.
RWStructuredBuffer<uint4> results : register(u0);

[numthreads(16, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    uint4 peers = WaveMatch(thread % 3);
    uint64_t sum = WaveActiveSum((uint64_t)thread << 31);
    results[thread] = uint4(peers.x, WaveMultiPrefixSum(thread, peers), WaveMultiPrefixBitXor(thread, peers), sum >> 32);
}
