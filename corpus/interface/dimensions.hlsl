// The sizes of every kind of resource.
StructuredBuffer<float3> structured : register(t0);
ByteAddressBuffer raw : register(t1);
Buffer<uint2> typed : register(t2);
Texture1DArray<float> lines : register(t3);
Texture2D<float4> plane : register(t4);
Texture3D<float4> volume : register(t5);
TextureCube<float4> cube : register(t6);
RWTexture2DArray<uint> planes : register(u1);
RWStructuredBuffer<uint4> result : register(u0);

[numthreads(2, 1, 1)]
void main(uint index : SV_GroupIndex)
{
    uint4 size;
    structured.GetDimensions(size.x, size.y);
    raw.GetDimensions(size.z);
    typed.GetDimensions(size.w);
    result[8 * index] = size;
    for (uint level = 0; level <= index; level++)
    {
        plane.GetDimensions(level, size.x, size.y, size.z);
        result[8 * index + 1] += size;
    }
    volume.GetDimensions(index, size.x, size.y, size.z, size.w);
    result[8 * index + 2] = size;
    lines.GetDimensions(size.x, size.y);
    cube.GetDimensions(size.z, size.w);
    result[8 * index + 3] = size;
    planes.GetDimensions(size.x, size.y, size.z);
    result[8 * index + 4] = size;
    float width, height;
    plane.GetDimensions(width, height);
    result[8 * index + 5] = uint4(width * 0.5, height, 0, 0);
}
