// proof: proved
cbuffer Inputs : register(b0) { uint m, n, k; };
RWStructuredBuffer<uint4> results : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    results[id.x] = id.x;
    [loop] for (uint i = 0u; i < m; i++)
        results[id.x].y = results[id.x].y * 3u + results[id.x].x;
}
