// inputs: 7 6 2 1 7 6 1 2
// inputs: 8 19 3 6 4 7 22 15
// inputs: 0x1000001 2 1 256 1 0xfffffffe 0 0
// inputs: 0x4afa278a 0xdf452e5d 0x2b8f015d 0x1ac09b78 0x9622878e 0x82cfb1f1 0xa108b4a4 0x21bea8d5
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; };
static uint p = 1u;
static int g1;
RWStructuredBuffer<uint4> results : register(u0);
int f1(uint4 a1, int a2, uint3 a3, uint4 a4 = uint4(0x53313afeu, 0u, 3u, 5u))
{
    uint h = p * 5u + a3.x;
    a4.yx += int2(-5, 30) + (a2 + g1 + a2.xx);
    h = h * 31u + a4.x + a4.y * 3u + a4.z * 5u + a4.w * 7u + a3.x * 9u + a3.y * 11u;
    h = h * 31u + a3.z + a2 * 3u + a1.x * 5u + a1.y * 7u + a1.z * 9u + a1.w * 11u;
    return h;
}
uint f2()
{
    uint h = p * 5u + p;
    [loop] for (int i2 = 0; i2 < (int)((p >> 2u & 3u) + 1u); ++i2)
        g1 ^= f1((int4)u[1].yyzy, 2, (int3)u[0].zzx, u[0u].yyyz) * 6;
    h = h * 31u + ((u[0][3u] & p) + u[0].zx.y);
    h = h * 31u + i2;
    return h + u[0].y;
}
[numthreads(64, 1, 1)]
void main(uint3 id : SV_GroupThreadID)
{
    p = id.x;
    uint4 h = u[0] + p * 93u;
    g1 *= g1;
    uint i1 = 0u;
    [loop] while (f2(), ++i1 != (p >> 0u & 3u) + 1u) {
        [loop] for (uint i3 = 0u; g1 += g1 - g1, i3 < (p >> 3u) % 3u; i3 = i3 + 1u) {
            [loop] for (int i4 = 0; i4++ != (int)((p >> 1u) % 9u);) {
                if (h.z % 7u == 4u)
                    continue;
                for (int i5 = 0; h.x = h.x * 31u + u[g1 & 1].zzz.x, i5 < 2; ++i5) {
                    if (h.wx.y <= -8)
                        break;
                }
                h = h * 31u + i5;
            }
            h = h * 31u + i4;
        }
        h = h * 31u + i3;
    }
    int i6 = 0;
    [loop] do {
        h.z = h.z * 31u + 6u;
        i1 = int(h.zyy.y);
        for (int i7 = 0; i7 < 2;) {
            i7++;
            h.z = h.z * 31u + (p ^ p);
            i1 = f2();
        }
        if (p >= 47u)
            break;
        h.y = h.y * 31u + 3u;
        h.w = h.w * 31u + f2();
        int i8 = 0;
        [loop] do
            i7 *= int(8u) - i6;
        while (h.w = h.w * 31u + ((h.x & 7u) <= 3u ? u[0].x : 8u), i8++ < (int)(h.y & 3u));
        i8 *= p < 26u ? f1(uint4(60u, 2u, 5u, 4u), u[0].x, u[i7 & 1].zxwx.yyx, u[0u]) : i7;
        h.y = h.y * 31u + 36u;
        h = h * 31u + uint4(i8, i7, 0u, 0u);
    } while (i6++ < (int)(p >> 2u & 3u));
    h = h * 31u + uint4(i6, i1, g1, 0u);
    results[p] = h;
}
