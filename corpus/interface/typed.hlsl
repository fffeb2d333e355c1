// Typed buffers of each kind of number.
Buffer<float4> colours : register(t0);
Buffer<int2> pairs : register(t1);
RWBuffer<uint> counts : register(u0);
RWBuffer<float4> result : register(u1);

[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float4 sum = 0;
    for (uint i = 0; i <= (id.x & 3); i++)
    {
        sum += colours[id.x + i].wxyz;
        counts[id.x] += pairs.Load(i).y;
    }
    result[id.x] = sum;
}
