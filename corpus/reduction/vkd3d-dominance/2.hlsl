// inputs: 2 6 5 5 7 0 5 4
// inputs: 19 27 22 10 0 1 2 25
// inputs: 1 1 0x7fffffff 31 3 0x80000001 3 0x80000000
// inputs: 0x190c697d 0xa379da75 0xd9dc8744 0x111f8f3c 0x9152e7fa 0xdcd9853 0x5734d8c0 0xbe1410b7
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; };
struct S1 { uint4 m; uint n; };
uint f(uint p, in uint a1)
{
    uint h = p * 5u + u[min(u[0].z, 1u)].xw.y;
    uint2 v1 = ~((h & 2u) == 0u ? (9u, u[1].yy) : u[1].xw);
    [flatten] if (h % 3u == 1u)
        v1.x >>= a1 & 31u;
    a1 >>= u[0].wx.x;
    h = h * 31u + v1.x + v1.y * 3u + a1 * 5u;
    return h + ((h, p) & p);
}
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 135u;
    uint i1 = 1u;
    [loop] for (; i1 <= 4u; f(p, (uint)((p & 16u) != 0u ? (int)p : (int)u[p.x & 1u].x)), i1++) {
        h = h * 31u + h;
        i1 != 3u || f(p, u[1].y) != 0u;
        for (uint i2 = 1u; i2 <= 3u; ++i2) {
            for (uint i3 = 0u; h.x = h.x * 31u + (((p & 7u) >= 4u ? 4u : i3) & i1), i3++ < 4u;) {
                [branch] if (p < 40u) {
                    if ((p & 8u) == 0u)
                        break;
                }
            }
            if ((+(h = h * 31u + u[1].wwxz, i1) + p) % 11u == 3u)
                break;
            h = h * 31u + i3;
        }
        f(p, (h.z & 7u) >= 2u ? 0x1000001u : i1);
        uint3 v2 = min(p.xxx, h.wzy | u[0].zwx.zxx);
        if ((f(p, f(p, i2)) + p & 16u) == 0u)
            f(p, f(p, (i2 += v2.y, v2.x)));
        (f(p, f(p, i1 + v2.x)) + h.x & 8u) != 0u || (i2 *= 33u ^ h.z) != 0u;
        h = h * 31u + uint4(v2, i2);
    }
    uint3 v3 = uint3(5u, 0xf4380cbu, 5u);
    h.z = h.z * 31u + 7u;
    if (p < 7u)
        h.z = h.z * 31u + h.y;
    else {
        h.z = h.z * 31u + f(p, v3.z);
        v3.xy *= v3.yy + (uint2(7u, 7u) & uint2(2u, 0u));
        uint i4 = 0u;
        [loop] for (; i4 != 4u; i4 = i4 + 1u)
            f(p, i1 - p * 2u & h.xyy.x);
        h = h * 31u + i4;
    }
    h = h * 31u + uint4(v3, i1);
    return h;
}
