// inputs: 4 5 5 4 1 1 1 5 4 7 0xfffffffd 4
// inputs: 17 10 22 29 10 18 14 14 0xfffffffd 0xfffffffc 0xfffffffe 0xfffffffd
// inputs: 1 0xffffffff 31 33 0xfffffffe 32 0x80000001 1 256 0 1 0x80000000
// inputs: 0x6c87dd7b 0xdab185fc 0x96addae8 0xa722d747 0xe25ec7b8 0x5007c448 0xfee31a64 0xefdb1b2c 0x6151f28f 0x6baaa84a 0x51a5a7b4 0x26d515cf
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; int4 s; };
struct S1 { uint m; uint n; };
struct S2 { uint4 m[2]; };
static uint t = 1u;
static uint p = 1u;
static uint g1 = u[1].w;
bool f1(inout uint h, S2 a1, inout uint a2)
{
    h = h * 31u + 49u;
    a2 = 2u;
    if (((a2 = 7u) + h) % 3u == 2u) {} else {
        if ((h & 8u) != 0u && p % 16u == 10u)
            discard;
    }
    h = h * 31u + a2 + a1.m[0].x * 3u + a1.m[0].y * 5u + a1.m[0].z * 7u + a1.m[0].w * 9u + a1.m[1].x * 11u;
    h = h * 31u + a1.m[1].y + a1.m[1].z * 3u + a1.m[1].w * 5u;
    return (h & 4u) != 0u;
}
uint f2()
{
    uint h = p * 5u + p;
    ;
    if ((p + h & 7u) >= 5u)
        h = h * 31u + g1;
    h = h * 31u + 46u;
    return h;
}
uint f3()
{
    uint v1 = g1;
    g1 = v1.x;
    g1 += -9 - (-3 | (p == 27u ? (int)firstbithigh(v1) : s.y));
    t = t * 31u + v1;
    return t;
}
uint4 main(float4 position : SV_Position) : SV_Target
{
    p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 85u;
    if ((p & 16u) == 0u) {
        static uint g2 = 24u;
        h.w = h.w * 31u + (+((h.w & 7u) >= 5u ? g2 : u[0].z) << 31u);
        if ((h.x & 8u) == 0u && p % 16u == 3u)
            discard;
        if (f1(h.y, (S2)0, g1)) {
            g1--;
            h.y = h.y * 31u + g1;
        } else
            h.x = h.x * 31u + 45u;
        h.y = h.y * 31u + firstbitlow(f2());
        h = h * 31u + g2;
    }
    int i1 = 0;
    [loop] for (; i1++ < 3 && !((f2() + h.y) % 11u == 10u);) {
        for (uint i2 = 3u; i2 > 0u && !((f3() + p) % 5u == 4u); i2--) {
            [loop] for (uint i3 = 0u; i3++ < u[0].x % 2u;) {
                h.y = h.y * 31u + 15u;
                g1 = i1 * (int)countbits(i2 ^ h[1]) << i3;
            }
            {
                g1--;
            }
            h = h * 31u + i3;
        }
        h.z = h.z * 31u + countbits(p);
        if (p % 16u == 15u)
            discard;
        h = h * 31u + i2;
    }
    h = h * 31u + uint4(i1, g1, t, 0u);
    return h;
}
