// Single texels of every texture that has them, with levels and offsets.
Texture1D<float> line1 : register(t0);
Texture1DArray<uint2> lines : register(t1);
Texture2D<float4> plane : register(t2);
Texture2DArray<int4> planes : register(t3);
Texture3D<uint> volume : register(t4);

float4 main(float4 position : SV_Position) : SV_Target
{
    int2 p = position.xy;
    float4 sum = plane[p];
    for (int level = 0; level < 2; level++)
    {
        sum += plane.Load(int3(p / 2 + 1, level), int2(1, -1)).yzwx;
        sum.x += line1.Load(int2(p.x, level));
        sum.y += lines.Load(int3(p.x, p.y & 3, level)).y & 15;
        sum.z += planes.Load(int4(p, p.x & 3, level)).w & 15;
    }
    sum.w += volume.Load(int4(p, p.y & 3, 0)) & 15;
    return sum;
}
