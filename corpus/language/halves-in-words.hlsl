// dialect: dxc2021
// inputs: 0xc0200000 0x3c00c500 0x477fe000
// right: 49408 31743 4294967256 1616
float f;
uint pair;
float greatest;
uint4 main() : SV_Target
{
    float2 both = f16tof32(uint2(pair, pair >> 16));
    float2 exponents, fractions = frexp(float2(-f * 8, greatest), exponents);
    return uint4(f32tof16(f), f32tof16(greatest), (int)(both.x * 8 * both.y), exponents.y * 100 + exponents.x + fractions.x * 16 + 1);
}
