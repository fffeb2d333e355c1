// inputs: 2 1 3 1 7 7 4 3 2 3 1 4 0 4 6 5 1 0 4 6
// dialect: fxc
struct S1 { uint4 m; uint3 n; };
struct S2 { uint3 m; uint n; uint k; };
cbuffer Inputs : register(b0) { uint4 u[2]; uint k1; S2 k2; S2 k3; };
void f1(inout uint h, uint p, out uint a1)
{
    a1 = min(k1.xxxx, 3u) != uint4(0u, 3u, 1u, 1u);
    uint i4 = 0u;
    do {
        if (((uint((h & 8u) != 0u) >> (k1 & 3u)) + h) % 5u == 2u)
            return;
        i4 = i4 + 1u;
    } while (i4 < (max(a1 | k3.k, 5u) + h & 1u) + 1u);
    h = h * 31u + i4 + a1 * 3u;
}
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 85u;
    uint i1 = clamp(uint(-4), 1u, 179u) + h.w & 7u;
    [loop] do {
        uint i2 = h.y & 3u;
        [unroll(3)] do {
            if ((h[2] - (uint)(int)k3.n + p) % 5u == 1u)
                break;
            uint i3 = 3u;
            while (i3-- > 0u) {
                if (false || (i1, h.x % 3u == 0u))
                    h.z = h.z * 31u + asuint((int)i2);
            }
            f1(h.y, p, i3);
            h = h * 31u + i3;
        } while (i2 >>= 1u, i2 != 0u);
        h = h * 31u + i2;
        i1 >>= 1u;
    } while (i1);
    i1 >>= dot(int2(1, -7), (int2)k2.m.zx) + (int)h.y;
    f1(h.w, p, i1);
    h.x = h.x * 31u + i1 * u[k1 & 1u].x;
    i1 &= ((int4)u[k1 + i1 & 1u]).x & u[0].x;
    h.w = h.w * 31u + i1 * u[k1 & 1u].x;
    S2 v1 = k3;
    v1.m.x ^= all(h & 3u);
    h = h * 31u + 57u;
    if (h.w % 7u == 4u)
        return h;
    h.z = h.z * 31u + u[(p == 24u ? (p < 14u ? k3.k | i1 : (int)k3.k) : k2.n) & 1u].x;
    f1(h.w, p, v1.m.x);
    h = h * 31u + (h.z % 3u == 1u ? u[1].zyyz : uint4(0u, 37u, 3u, 6u));
    uint i5 = 1u;
    [unroll(4)] do {
        if ((p & 2u) == 0u) {
            if ((5u / 10u + h.z) % 3u != 1u)
                continue;
            h.x = h.x * 31u + (6 + v1.n);
        }
        i1 = (p & 32u) == 0u ? k3.m.y + (uint)(int(2) | 8) : h.y;
        if (h.z % 5u == 4u)
            break;
        if (i5 < 3u)
            continue;
        h.w = h.w * 31u + p;
    } while (v1.n *= -i1, i5++ <= (p >> 2u) % 3u);
    h = h * 31u + uint4(i5, v1.m) + uint4(v1.n, v1.k, i1, 0u) * 3u;
    return h;
}
