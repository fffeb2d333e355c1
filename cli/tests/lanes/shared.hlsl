// groups: 2 1 1
// contents: sums (size 200)
// A reduction over more threads than run at once, through a struct with a vector and a `bool`.
struct Part { uint2 sum; bool is_odd; };
groupshared Part parts[100];
groupshared int least;
RWStructuredBuffer<uint> sums : register(u0);

[numthreads(100, 1, 1)]
void main(uint thread : SV_GroupIndex, uint3 id : SV_DispatchThreadID)
{
    parts[thread].sum = uint2(id.x, 1);
    parts[thread].is_odd = (thread & 1) != 0;
    if (thread == 0) least = 1000;
    for (uint step = 64; step > 0; step >>= 1) {
        GroupMemoryBarrierWithGroupSync();
        if (thread < step && thread + step < 100) parts[thread].sum += parts[thread + step].sum;
    }
    InterlockedMin(least, 50 - (int)id.x);
    GroupMemoryBarrierWithGroupSync();
    sums[id.x] = parts[0].sum.x * parts[0].sum.y + (parts[99 - thread].is_odd ? 1 : 0) + least;
}
