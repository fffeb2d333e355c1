// dialect: dxc2021
// profile: ps_6_6
// inputs: 0x80ff7f02 3
// right: 16712448 2155642629 4294967177 97547
uint word;
int n;
uint4 main() : SV_Target
{
    int4 bytes = unpack_s8s32((int8_t4_packed)word);
    uint8_t4_packed clamped = pack_clamp_u8(bytes.zxyw * int4(1, 1, n, n) + int4(0, 1, 0, 0));
    uint mixed = (uint)pack_clamp_s8(bytes * int4(2, n, 1, n) + int4(1, 0, 0, 0)) ^ (uint)pack_u8(uint4(256, 0, 0x183, 0));
    uint4 plain = unpack_u8u32((uint8_t4_packed)word);
    return uint4(clamped, mixed, dot4add_i8packed(word, (uint)pack_s8(int4(n, 0, -1, 1)), 2), dot4add_u8packed(word, word, plain.x + n));
}
