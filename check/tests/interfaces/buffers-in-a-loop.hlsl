// proof: proved
StructuredBuffer<uint> data : register(t0);
RWStructuredBuffer<uint> sums : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    [loop] for (uint i = 0u; i < data[id.x]; i++) {
        if (data[i & 255u] == 3u)
            continue;
        sums[id.x * 4u + (i & 3u)] += sums[id.x * 4u] * 3u + data[(i + id.x) & 255u];
    }
}
