// inputs: 1 1 1 7 7 1 0 6 6 3 4 0xffffffff
// inputs: 10 14 2 0 20 30 9 3 0xffffffff 0 0xfffffffd 0xfffffffc
// inputs: 31 0x80000001 0x80000001 3 32 1 0x80000001 0xffffffff 0x7fffffff 0x80000000 32 0
// inputs: 0xd6ee7e04 0xdd374bcc 0x8d2a02c4 0x854d0e16 0x2997f9ee 0x794a3e78 0x6da5a48f 0x226a0b41 0x31e69309 0x2c1feaa6 0x3bce82ab 0x8af9bf36
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; int4 s; };
static uint g1;
RWStructuredBuffer<uint4> results : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    uint p = id.x;
    uint4 h = u[0] + p * 71u;
    uint i1 = h.y & 7u;
    [loop] for (;; i1 >>= 1u) {
        if (!(i1 != 0u))
            break;
        int i2 = 0;
        do {
            for (int i3 = 3;; --i3) {
                if (!(i3 != 0))
                    break;
                int v1 = i2;
                h.y = h.y * 31u + h[3u];
                h = h * 31u + v1;
            }
            h = h * 31u + i3;
        } while (i2++ < 0);
        h.z = h.z * 31u + 33u;
        h = h * 31u + i2;
    }
    for (; s.w <= (u[u[s.x & 1].z % 2u].w ^ results[p].x);) {
        results[p].x += (uint)s;
        break;
    }
    [loop] for (i1 = (u[0].z & 3u) + 1u;; i1--) {
        if (!(i1 >= 1u))
            break;
        results[p].wxz = (int3)((s.zwz & 3) < (s.xwx - s.xwz & 3) || u[s.x & 1].xxw % 4u == (u[1].xyx & 3u)) - s.yxw;
        results[p] *= (u[s.w & 1].w * 5u ^ results[p].y) + h.y;
        if (i1 != 3u)
            continue;
        if (h.x & 4u)
            continue;
        h.z = h.z * 31u + (g1 % 4u < (u[1][0] & 3u) ? h.z : i1 * 7);
    }
    ++results[p].z;
    if (p >= 27u)
        h = h * 31u + (37u - (results[p] * uint4(7u, 8u, 9u, 1u) + h));
    int i4 = 0;
    for (;; i4 += 1) {
        if (!(i4 < 6))
            break;
    }
    h = h * 31u + uint4(i4, i1, g1, 0u);
    results[p] += h;
}
