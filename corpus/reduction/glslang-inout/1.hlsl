// inputs: 0 7 5 4 0 1 1 6
// inputs: 9 28 14 1 17 22 30 19
// inputs: 2 0x10000 65535 1 256 256 31 1
// inputs: 0x2119b14b 0xd010e99e 0xdca49c68 0x6383d18b 0xb55c1653 0xc2bba28 0xeea5744 0x8384dc25
// dialect: glslang
cbuffer Inputs : register(b0) { uint4 u[2]; };
uint4 f1(in uint p, uint a1)
{
    uint h = p * 5u + u[1].y;
    h = h * 31u + -(u[1].w << (6u & 3u));
    h = h * 31u + a1;
    return (uint4)h;
}
uint f2(inout uint h, in uint p)
{
    f1(p, p);
    h = h * 31u + 35u;
    return h + (h >> min(h, 7u));
}
uint f3(uint p, out uint a4, uint2 a5)
{
    uint h = p * 5u + u[1][3u];
    a4 = f2(h, p);
    h = h * 31u + 10u;
    h = h * 31u + a5.x + a5.y * 3u + a4 * 5u;
    return h;
}
void f4(inout uint h, in uint p, inout int a2, uint a3)
{
    h = h * 31u + 29u;
    a3 *= f3(p, a2, h.xx) << 1u;
    a3 = p << (u[h % 2u].y & 7u);
    h = h * 31u + a3 + a2 * 3u;
}
void main(float4 position : SV_Position, out uint4 color : SV_Target)
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 97u;
    uint v1 = (h + f1(p, -h[h[2] & 3u])).z;
    [loop] for (v1 = 0u; v1 < (p & 7u) + 1u; v1 += 1u) {
        uint i1 = 5u;
        [unroll] while (true) {
            if (!((i1 += 3u, i1 < 12u) && !(h.w % 11u == 5u)))
                break;
            if (((p * v1 ^ i1) + p) % 5u == 4u) {
                color = h;
                return;
            }
        }
        h = h * 31u + i1;
    }
    f4(h.z, p, v1, u[0][2]);
    h.z = h.z * 31u + (v1 += max(u[0].z & 0x7a3a5993u, u[p & 1u].z));
    if ((u[1][2] & 3u) != 3u && p % 11u == 0u)
        discard;
    uint v2 = v1;
    v1 = u[v2 * p & 1u].z ^ h.z;
    h.w = h.w * 31u + 1u;
    if ((h.x & 2u) != 0u) {
        h = h * 31u + 34u;
        h.z = h.z * 31u + 56u;
        h.y = h.y * 31u + 17u;
        h = h * 31u + ((h.y & 8u) == 0u ? uint4(5u, 0u, 1u, 2u) : v2.xxxx);
        h.z = h.z * 31u + 44u;
    } else if (p % 3u == 1u) {
        ++v1;
        v1 += f3(p, v2, uint2(1u, 7u));
        h.x = h.x * 31u + (8u >> (v2 + u[1].y) % 4u);
        v2 = (v1 -= u[v2 & 1u].y) * h.z % 255u ^ h[2];
        v1 += u[0].x;
        v1 %= ((((v2 = h.y) + h.z & 1u) == 0u ? u[0u][0] : 35u) * u[1].w * 3u & 7u) + 2u;
    }
    v2 >>= min(v2, 3u);
    h.y = h.y * 31u + p;
    h.y = h.y * 31u + 26u;
    h = h * 31u + uint4(v2, v1, 0u, 0u);
    color = h;
}
