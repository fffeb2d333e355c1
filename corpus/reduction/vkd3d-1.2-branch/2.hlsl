// inputs: 3 3 1 3 5 2 1 6 0xc0200000 0xc0200000 0 0x41200000
// inputs: 4 8 10 24 18 3 2 15 0x3fc00000 0x40900000 0xbfc00000 0x40600000
// inputs: 33 33 0x1000001 0x80000000 256 0x10000 0 256 0x3f800000 0 0x40e00000 0xc0100000
// inputs: 0x8b3861fa 0x3964cf7a 0xddce0d0 0xccca78d2 0x63e3d848 0x22eb9275 0x35ae4580 0x6a8acc9 0x3f800000 0x3fc00000 0xbe800000 0xc0000000
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; float4 r; };
struct S1 { int m; };
typedef float2 T1[4];
void f(inout uint h, uint p, uint a3, int a4, out float a5)
{
    a5 = clamp(r.x + r.y, -31.0, 31.0);
    h = h * 31u + (p == 34u ? 3u : 0u);
    h = h * 31u + int(a5 * 4.0) + a4 * 3u + a3 * 5u;
}
void f(inout uint h, uint p, float2 a1, uint a2)
{
    [loop] do {
        a1.x = (u[p & 1u].w * a2 + h & 8u) != 0u ? 2.0 : r.z;
        a1.y = clamp(floor((float)((p & 7u) > 4u) * -1.25), -31.0, 31.0);
        f(h, p, (31u % 3u == 1u ? 0u : 3u) + 0xbea9e8d5u, int(1), a1.y);
        f(h, p, p < 55u ? 7u : p, (int)p, a1.x);
    } while (false);
    f(h, p, ((7u + 3u & 8u) == 0u || true ? 6u + 0x10000u : 9u) - 9u, (int)p, a1.y);
    h = h * 31u + a2 + int2(a1 * 4.0).x * 3u + int2(a1 * 4.0).y * 5u;
}
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 87u;
    f(h.w, p, clamp(floor(max(r.xx * r.zw / 2.0, float2(0.5, -1.0))), -31.0, 31.0), 0x3fcbbf5fu);
    T1 v1 = { clamp(floor((r.xw - float2(10.0, -2.0)) / 2.0), -31.0, 31.0), r.yx, r.wz, float2(-0.25, -2.0) };
    uint i1 = 0u;
    [loop] do {
        int i2 = -5;
        while (i2 = i2 + 4, i2 < 6) {
            float i3 = -0.5;
            [loop] do {
                i3++;
                float v2 = -8.0;
                h = h * 31u + p.xxxx;
                v1[3] = clamp(floor((float2(-4.0, 8.0) - float2(-7.0, 0.75)) * float2(2.0, -1.5)), -31.0, 31.0);
                f(h.y, p, abs(floor(v1[2])), ~i1.x);
                h = h * 31u + int(v2 * 4.0);
            } while (i3 < 3.25);
            h = h * 31u + int(i3 * 4.0);
        }
        if (((i1 >= 2u ? 3u : 6u) + h.w & 8u) != 0u)
            h = h * 31u + (bool4(true, false, false, true) && h.yzyz % 4u <= min(u[1].yxzy, 3u) ? uint4(6u, 0xfffffffeu, 0x28797ee6u, 0u) : uint4(0x80000001u, 6u, 2u, 6u));
        h = h * 31u + i2;
    } while (++i1 < (u[0].x & 3u) + 1u);
    f(h.z, p, abs(min(r.xy, float2(0.5, 1.0))), 4u);
    h = h * 31u + uint4(i1, int2(v1[0] * 4.0), 0u) + uint4(int2(v1[1] * 4.0), int2(v1[2] * 4.0)) * 3u;
    h = h * 31u + uint4(int2(v1[3] * 4.0), 0u, 0u);
    return h;
}
