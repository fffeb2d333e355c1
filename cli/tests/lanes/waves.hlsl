// Each operation on a wave, in loops that lanes leave at different times.
RWStructuredBuffer<uint4> results : register(u0);

uint count_until(uint last)
{
    uint sum = 0;
    for (uint i = 0; i < 4; i++) {
        sum = sum * 64 + WaveActiveCountBits(true);
        if (i == last) break;
        if (last & 1) continue;
        sum ^= WavePrefixSum(i + 1);
    }
    return sum;
}

[numthreads(24, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    uint4 r = uint4(count_until(thread % 3), WaveGetLaneIndex(), WaveGetLaneCount(), WaveIsFirstLane());
    if (thread % 5 != 1) {
        r += WaveActiveBallot(thread & 2);
        r.xy += WaveActiveSum(uint2(thread, 1)) + WavePrefixProduct(thread | 1) + WaveActiveProduct(3u);
        r.z += WaveActiveMin((int)thread - 3) + WaveActiveMax(thread - 3);
        r.w += WaveActiveBitAnd(thread | 9) + WaveActiveBitOr(thread) + WaveActiveBitXor(thread);
    } else {
        r.x += WaveReadLaneFirst(thread) + WaveReadLaneAt(thread * 7, WaveActiveMax(WaveGetLaneIndex()));
        r.y += WaveActiveAnyTrue(thread == 6) + 2 * WaveActiveAllTrue(thread < 12) + 4 * WaveActiveAllEqual(thread / 12);
        r.z += WavePrefixCountBits(thread > 3) + (uint)WaveActiveSum(thread * 0.5) + (uint)WaveActiveMax(thread * 2.0);
    }
    results[thread] = r;
}
