// Each trip takes off the lanes with the first lane's key, which count each other before they return.
RWStructuredBuffer<uint4> results : register(u0);

uint peers(uint key)
{
    for (;;) {
        if (key == WaveReadLaneFirst(key)) return WaveActiveCountBits(true);
    }
}

[numthreads(4, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    results[thread] = peers(thread & 1);
}
