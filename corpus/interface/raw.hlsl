// Byte-address buffers, with loads and stores of each width.
ByteAddressBuffer source : register(t0);
RWByteAddressBuffer result : register(u0);

[numthreads(4, 4, 1)]
void main(uint index : SV_GroupIndex)
{
    uint start = index * 40, i = 0;
    do
    {
        result.Store(start, result.Load(start) * 3 + source.Load(4 * (index + i)));
    } while (++i < (index & 3));
    result.Store2(start + 4, source.Load2(8 * index).yx);
    result.Store3(start + 12, source.Load3(4 * index + 4));
    result.Store4(start + 24, source.Load4(16 * index).wzyx + result.Load2(start).xyxy);
}
