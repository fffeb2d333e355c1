// Read-write textures of every dimension.
RWTexture1D<uint> line1 : register(u0);
RWTexture1DArray<int> lines : register(u1);
RWTexture2D<float4> plane : register(u2);
RWTexture2DArray<uint> planes : register(u3);
RWTexture3D<float> volume : register(u4);

[numthreads(4, 2, 2)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex)
{
    for (uint i = 0; i < id.x; i++)
    {
        line1[index] += i + 1;
        if (i == id.y)
            continue;
        planes[id] = planes[id] * 2 + i;
        volume[id] += 0.5;
    }
    lines[uint2(id.x + 4 * id.y, id.z)] = -(int)index;
    plane[uint2(id.x + 4 * id.z, id.y)] = float4(id, 0.25);
}
