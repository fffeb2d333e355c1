// Atomics that leave the same in any order, and some with a result on a word that only one thread has.
struct Bin { uint count; int2 range; };
RWStructuredBuffer<Bin> bins : register(u0);
RWByteAddressBuffer raw : register(u1);
RWTexture2D<uint> image : register(u2);
RWBuffer<int> typed : register(u3);
RWStructuredBuffer<uint> hit_counter : register(u4);
groupshared uint own[16];

[numthreads(16, 1, 1)]
void main(uint thread : SV_GroupIndex)
{
    InterlockedAdd(bins[thread & 3].count, thread);
    InterlockedMin(bins[1].range.x, 3 - (int)thread);
    InterlockedMax(bins[1].range.y, 3 - (int)thread);
    raw.InterlockedXor(4 * (thread & 1), thread * 77);
    InterlockedOr(image[uint2(thread & 1, 1)], 1u << thread);
    InterlockedAnd(typed[2], ~(1 << thread));
    InterlockedAdd(hit_counter[0], 1);
    uint first, second;
    own[thread] = thread;
    InterlockedExchange(own[thread], thread + 5, first);
    InterlockedCompareExchange(own[thread], 9, 100, second);
    InterlockedCompareStore(own[thread], 100, 200);
    raw.Store(16 + 4 * thread, first + 16 * second + 256 * own[thread]);
}
