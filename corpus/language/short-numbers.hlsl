// dialect: dxc2021
// flags: -enable-16bit-types
// contents: n = 3
// contents: steps = -5 30000 7
// contents: scale = 1.5
// contents: items = 0x00020001 0x00040003 0x00060005
// contents: raw = 0xfffe0009 0x00004100
// right: 54466 458751 18176 15606
struct Item { uint16_t a; int16_t2 b; };
cbuffer Inputs { uint16_t n; int16_t3 steps; half scale; };
StructuredBuffer<Item> items;
ByteAddressBuffer raw;
uint4 main() : SV_Target
{
    uint16_t sum = 0;
    half total = raw.Load<half>(4);
    for (uint16_t i = 0; i < n; i++) {
        sum += steps[i] * items[i & 1].a;
        total += scale * i;
    }
    int16_t below = raw.Load<int16_t>(2);
    return uint4(sum, (uint16_t)below + 1 + 65536u * items[1].b.y, asuint16(total), (n << 17) + sizeof(Item) * 100 + countbits(below) * 1000);
}
