// inputs: 3 4 5 1 3 7 3 2 5 0xfffffffe 6 3
// inputs: 8 1 14 22 20 4 24 11 0xfffffffa 0xffffffff 7 0
// inputs: 0x80000000 0x10000 256 255 33 0x10000 255 3 0x1000001 0x1000001 65535 2
// inputs: 0x2696c812 0xe330188f 0x53a8e9b0 0x6387c074 0xd5b05dae 0x3b9e8dfa 0x2a36a83e 0x744c9bc5 0xf807687c 0x523dfab5 0xe066df2d 0x15694512
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; int4 s; };
static uint g1 = u[1][3];
static int g2 = s[2];
void main(float4 position : SV_Position, out uint4 color : SV_Target)
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 95u;
    if ((h.w & 8u) == 0u) {
        ++g1;
        g2 = max(-7 ^ s.x, s.y);
        h.z = h.z * 31u + (uint)min(g2.xx, int2(1, 6)).x;
        g1 = 63u + 5u;
    }
    uint i1 = p + p & 7u;
    [unroll(5)] do {
        uint i2 = min(p, 2u) + 1u;
        [loop] while (true) {
            if (!(i2-- >= 1u))
                break;
            uint i3 = min(u[1].w, 3u) + 1u;
            [loop] do {
                if (!(g1 *= s.x + g1, i3-- != 0u))
                    break;
                if ((h.z & 4u) != 0u)
                    break;
            } while (true);
            h = h * 31u + i3;
        }
        h = h * 31u + i2;
        i1 >>= 1u;
    } while (i1 != 0u);
    uint i4 = 0u;
    [unroll(4)] while (++i4 != u[0].w % 4u + 1u) {
        if ((bool)((g2.x & 3) == (g2 & 3) | true)) {
            if ((5u + 4u + p) % 3u != 1u)
                continue;
            h = h * 31u + (uint4(6u, 7u, 2u, 4u) | i4 ^ -9);
            break;
        }
    }
    i4 = s.x ^ (g2 += int(-7) * 7);
    g2 += 2u ^ (h.y % 3u != 0u ? s[0] : 2);
    h.w = h.w * 31u + (p & 58u >> 3);
    int4 v1 = (s - s.zywy) / -int4(3, 255, 5, 255);
    if ((h.z & 3u) != 0u)
        h.w = h.w * 31u + 9u % (h.z & 3u);
    i4 %= min(g1, u[0].z) * 4u | 1u;
    i4 = (bool)(true | (i4 & 3u) != 1u);
    if ((3u * --i4 + h.z & 1u) == 0u) {
        v1.y *= ++g2;
        color = h;
        return;
    } else
        g1 = 4u * ((uint)(h.z % 3u == 1u) + 0u);
    h = h * 31u + v1 + uint4(i4, i1, g2, g1) * 3u;
    color = h;
}
