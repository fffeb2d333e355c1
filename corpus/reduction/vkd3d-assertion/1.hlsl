// inputs: 2 1 5 7 5 7 0 3 6 5 4 7 2 2 5 4 7 3 6 2
// inputs: 3 14 30 20 26 24 29 8 19 26 29 12 27 15 2 1 12 20 11 3
// inputs: 2 0x1000001 2 3 32 3 0x80000000 32 0 0 33 65535 1 31 31 0x7fffffff 0x80000000 0x10000 256 0x10000
// inputs: 0x6ff1cf39 0xdd0f105c 0xa41ab278 0x6ecf1762 0x40a0a720 0x737481ba 0x3897c287 0xe7df9fd6 0x28b5a88d 0x84afac3c 0xdafc0abb 0xe4c19e0e 0x590bcd29 0x748f5265 0xace1cc64 0x3692505b 0x5caea39a 0xedd2fa2 0xb8a4fdb9 0x507ade79
// dialect: vkd3d
struct S1 { uint m; };
cbuffer Inputs : register(b0) { uint4 u[2]; uint k1; uint k2; S1 k3; };
uint f1(uint p, out uint a2, S1 a3, S1 a4, uint a5 = 9u)
{
    uint h = p * 5u + a3.m;
    a2 = k3.m & mul(uint2(6u, 2u), u[0].xw);
    if ((h & 8u) == 0u) {
        S1 v1 = { ((int)a3.m << (int(1) & 3)) * (int)k3.m + (int)k1 & (int)a4.m };
        if ((h & 7u) > 4u && all(bool2(true, false)))
            h = h * 31u + (0u & h);
        h = h * 31u + v1.m;
    }
    h = h * 31u + a5 + a4.m * 3u + a3.m * 5u + a2 * 7u;
    return h;
}
uint f2(uint p, uint a1)
{
    uint h = p * 5u + k3.m;
    if (p % 16u == 1u)
        discard;
    h = h * 31u + f1(p, a1, k3, k3, h);
    for (uint i2 = 0u; i2 < 4u && !(((k1 >> ((int)a1 * 8 & 3)) + h) % 7u == 4u);) {
        i2++;
        if (p >= 42u)
            continue;
        h = h * 31u + f1(p, a1, k3, k3, (int)i2);
    }
    h = h * 31u + i2 + a1 * 3u;
    return h;
}
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 125u;
    uint i1 = 2u;
    [loop] for (; i1 != 0u; h.x = h.x * 31u + f2(p, k3.m), i1--) {
        [loop] for (uint i3 = 0u; i3 < h.y % 6u; i3++) {
            for (uint i4 = 8u; i4; i4 >>= 1u) {
                if ((h.y & 8u) == 0u || i1 < 1u)
                    h.z = h.z * 31u + p;
                if (((int)u[0].w * i1 + k3.m + h.x & 2u) != 0u)
                    h.z = h.z * 31u + mul(k1 + p, i1);
            }
            if (p != 54u && p & 8u)
                continue;
            h.y = h.y * 31u + ((i4 >> i3) - 1u);
            h = h * 31u + i4;
        }
        h = h * 31u + i3;
    }
    i1 += mul(k3.m.xx, h.zx >> (h.zw & 7u));
    for (uint i5 = 2u; i5 < 4u; i5++, f1(p, i1, k3, k3))
        i1 = k3.m & (mul(k1, k2) & 6u);
    static S1 g1 = { 0u };
    h.w = h.w * 31u + (k1 | i5 & f1(p, g1.m, k3, k3, i1));
    h = h * 31u + uint4(g1.m, i5, i1, 0u);
    return h;
}
