// proof: proved
RWByteAddressBuffer bytes : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    uint2 old = bytes.Load2(id.x * 8u);
#ifdef COMPILED
    bytes.Store(id.x * 8u + 4u, old.x);
    bytes.Store(id.x * 8u, old.y);
#else
    bytes.Store2(id.x * 8u, old.yx);
#endif
}
