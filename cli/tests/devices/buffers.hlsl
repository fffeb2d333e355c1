// inputs: 3 1
// groups: 2 1 1
cbuffer First : register(b2) { uint a; uint b; };
cbuffer Second : register(b0, space3) { float4 scale; };
StructuredBuffer<int4> items : register(t0);
ByteAddressBuffer bytes : register(t1);
Buffer<float2> pairs : register(t2);
RWStructuredBuffer<int4> sums[2] : register(u0);
RWByteAddressBuffer words : register(u2);
RWBuffer<float4> colours : register(u3);
RWBuffer<uint> counts : register(u4);
[numthreads(48, 1, 1)] void main(uint3 id : SV_DispatchThreadID)
{
    sums[1][id.x] += items[id.x] + sums[0][id.x];
    words.Store2(8 * id.x, bytes.Load2(4 * id.x) + a);
    colours[id.x] = pairs[id.x].xyxy + scale;
    counts[id.x] = counts[id.x] + b;
}
