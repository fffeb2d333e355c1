// inputs: 0 7 0 4 7 7 2 7 0xfffffff9 0xfffffffe 0xfffffffe 1 0xc0b00000 0x3f000000 0x3fc00000 0xc1100000
// inputs: 1 4 5 1 20 20 31 12 6 3 7 6 0x40000000 0x40e00000 0 0xc0600000
// inputs: 0x1000001 0xfffffffe 256 0x80000000 0xfffffffe 255 31 256 3 0x80000001 32 0x7fffffff 0xbf800000 0xc1000000 0x40000000 0
// inputs: 0x1572cfbb 0xe0324aa6 0x1168a3c3 0x2f9d281b 0xa93d418a 0xdc93d0d6 0xeb0216cd 0xfd92d5c6 0xfee3dfe0 0xe477b61 0xd7f32e71 0x2f863cf4 0x40800000 0xc1200000 0x3f000000 0x40400000
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; int4 s; float4 r; };
static uint t = 1u;
static uint g1 = t;
static int g2 = 3;
RWStructuredBuffer<uint4> results : register(u0);
void f1(inout uint h, uint p, int a1 = 5)
{
    int v2 = -6;
    h = h * 31u + 6u % (2u + 2u);
    h = h * 31u + v2 + a1 * 3u;
}
void f2(uint p, out bool a7)
{
    uint h = p * 5u + p;
    a7 = u[0].yzww & 3u;
    h = h * 31u + (uint)(int(31) + 4);
    h = h * 31u + uint(a7);
}
uint f3(uint p, float a4, inout int a5, float a6 = 9.0)
{
    uint h = p * 5u + p;
    f2(p, a4);
    h = h * 31u + int(a6 * 4.0) + a5 * 3u + int(a4 * 4.0) * 5u;
    return h;
}
uint f4(uint p, uint a2, uint a3 = 2u)
{
    if (t = t * 31u + f3(p, r.y, a3) % (u[p & 1u][3] | 1u), t % 3u != 1u)
        t = t * 31u + 25u;
    else
        t = t * 31u + 5u;
    t = t * 31u + a2 / ((s.w & 7) + 2);
    t = t * 31u + a3 + a2 * 3u;
    return t + (uint)(s.yxwz + s);
}
[numthreads(64, 1, 1)]
void main(uint3 id : SV_GroupThreadID)
{
    uint p = id.x;
    uint4 h = u[0] + p * 103u;
    g1 = 1u;
    [loop] do {
        g2 = 1;
        while (g2 <= 1) {
            g2++;
            h.y = h.y * 31u + 29u;
            if (g2 >= 1) {
                uint v1 = p;
                if (saturate((float)bool4(uint4(1u, 6u, 3u, 28u) & 3u)))
                    break;
                h = h * 31u + v1;
            }
            h.y = h.y * 31u + 51u;
            f1(h.w, p);
            do {
                uint v3 = f4(p, abs(r.z + r.y), h[g1 & 3u]);
                h.y = h.y * 31u + 35u;
                h = h * 31u + v3;
            } while (false);
            if ((f4(p, p) + p) % 5u == 4u) {
                results[p] = h + t;
                return;
            }
        }
    } while (g1++ <= 4u);
    int i1 = 0;
    [loop] for (; i1 < 6; i1 += 1 + (s.w & 1))
        h.z = h.z * 31u + (g1 += s.y);
    h.y = h.y * 31u + (f3(p, r.z, g2) + false);
    h = h * 31u + uint4(i1, g2, g1, t);
    results[p] = h;
}
