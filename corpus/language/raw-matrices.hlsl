// dialect: dxc2021
// contents: raw = 30 31 32 33 34 35 36 37
// right: 32 31 35 36
struct Item { uint2x2 byColumn; row_major uint2x2 byRow; };
ByteAddressBuffer raw;
uint4 main() : SV_Target
{
    Item item = raw.Load<Item>(0);
    return uint4(item.byColumn._12_21, item.byRow._12_21);
}
