// proof: proved
// groups: 2 1 1
RWTexture2D<uint> image : register(u0);
[numthreads(10, 10, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    image[id.xy] = image[id.xy] * 3u + group.x;
}
