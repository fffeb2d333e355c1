// inputs: 1 0 4 5 3 1 3 5
// inputs: 22 13 25 18 20 6 28 18
// inputs: 0x1000001 31 33 3 0x7fffffff 0xfffffffe 33 0xffffffff
// inputs: 0xc54f7e34 0xffa833d7 0x652ee323 0xa1f38c78 0x5acccfa 0xfb32c770 0x94949af2 0xd0e697b8
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; };
struct S1 { uint4 m[2]; };
static uint t = 1u;
static S1 g1;
static uint g2 = 3u;
uint f1(uint p, uint4 a1, S1 a2, uint a3)
{
    uint i2 = 0u;
    [unroll(5)] for (; i2 != 5u; i2++) {
        a1 -= bool2(a2.m[0].xx & 3u).yxxy;
        clip((float)(p % 16u) - 1.0);
        if (((a1.z << u[0].x % 4u) + t) % 7u == 5u)
            break;
    }
    t = t * 31u + i2 + a3 * 3u + a2.m[0].x * 5u + a2.m[0].y * 7u + a2.m[0].z * 9u + a2.m[0].w * 11u;
    t = t * 31u + a2.m[1].x + a2.m[1].y * 3u + a2.m[1].z * 5u + a2.m[1].w * 7u + a1.x * 9u + a1.y * 11u;
    t = t * 31u + a1.z + a1.w * 3u;
    return t + uint(p != 18u ? t % 3u != 1u : t % 3u != 0u);
}
uint f2(uint p, S1 a4, uint3 a5 = uint3(0xfab9cbebu, 9u, 0xb112f7a3u))
{
    uint h = p * 5u + a4.m[0][0];
    uint i5 = 0u;
    do {
        if ((uint((int)g1.m[0].x) * g1.m[1][2] + h) % 7u == 2u)
            break;
    } while (i5++ != 2u);
    h = h * 31u + i5 + a5.x * 3u + a5.y * 5u + a5.z * 7u + a4.m[0].x * 9u + a4.m[0].y * 11u;
    h = h * 31u + a4.m[0].z + a4.m[0].w * 3u + a4.m[1].x * 5u + a4.m[1].y * 7u + a4.m[1].z * 9u + a4.m[1].w * 11u;
    return h;
}
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 45u;
    h.x = h.x * 31u + 25u;
    uint i1 = 0u;
    [loop] do {
        [loop] for (uint i3 = 0u; i3 < 4u;) {
            i3 += 1u + (t & 1u);
            for (uint i4 = 0u; i4 != 3u; i4 += 1u, h = h * 31u + (h.wxyz & h.wxyz)) {
                h.w = h.w * 31u + f2(p, g1);
                if (h.x % 11u == 7u)
                    continue;
                h.y = h.y * 31u + 15u;
            }
            if ((h.y & 7u) <= 5u)
                continue;
            h.y = h.y * 31u + 45u;
            h = h * 31u + i4;
        }
        h = h * 31u + i3;
    } while (h.y = h.y * 31u + f1(p, u[1].zyxz, g1, g1.m[0].x), ++i1 < 5u);
    h.y = h.y * 31u + (((p & 2u) != 0u ? t : p) >> 1u >> 31u);
    if ((bool2(false, true) ? g1.m[1].wy == g1.m[0].wy : u[0].yx % 4u == (u[0].yx & 3u))[0] && p % 13u == 10u)
        discard;
    g2 = dot((h.w & 8u) == 0u ? u[0].wz : int2(31, 4), h.zy);
    g1.m[1].w = p >= 59u ? 6u & (0xffffffffu & p) : h.y;
    g1.m = u;
    uint i6 = 1u;
    [unroll(3)] do
        h.z = h.z * 31u + (uint)(bool4(true, false, false, true) ? (g1.m[0] & 3u) >= h % 4u : bool4(true, true, false, false)).x;
    while (++i6 <= 5u);
    h = h * 31u + uint4(i6, i1, g2, t) + g1.m[0] * 3u;
    h = h * 31u + g1.m[1];
    return h;
}
