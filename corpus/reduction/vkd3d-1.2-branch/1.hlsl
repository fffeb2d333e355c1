// inputs: 3 6 6 3 5 0 0 3
// inputs: 0 3 11 4 14 5 9 12
// inputs: 0x80000001 0 3 32 33 256 0x80000000 32
// inputs: 0x5d8b700e 0x62c05fb5 0x4fae45a5 0x1f0fa0a6 0xafdf04c8 0x6c0d6603 0x36dbb083 0xc56a99e
// dialect: vkd3d
cbuffer Inputs : register(b0) { uint4 u[2]; };
typedef uint T1;
RWStructuredBuffer<uint4> results : register(u0);
bool f1(inout T1 h, T1 p, T1 a1, T1 a2, T1 a3)
{
    if ((p & 16u) != 0u)
        a3++;
    h = h * 31u + a3 + a2 * 3u + a1 * 5u;
    return h % 3u == 1u;
}
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    T1 p = id.x;
    uint4 h = u[0] + p * 47u;
    T1 v1 = f1(h.w, p, u[1u & 1u].w / ((8u & 7u) + 2u), u[1].z, -3);
    T1 i1 = 1u;
    [loop] do {
        i1 *= 2u;
        [unroll] for (T1 i2 = 3u; i2 < 4u; i2 = i2 - 1u) {
            [loop] for (T1 i3 = 0u; i3 < 3u; ++i3) {
                if ((h.y & 32u) == 0u) {
                    if (i3 == 2u)
                        break;
                }
                [unroll] for (T1 i4 = 1u; i4 <= 2u; i4 += 1u) {
                    v1 = asuint(min((int)i3, (int)p));
                    v1 -= (int)i1 + ((int)i2 + 5);
                }
                h = h * 31u + i4;
            }
            T1 v2 = v1;
            v1 = -i1 / ((i3 & 7u) + 2u);
            h = h * 31u + uint4(v2, i3, 0u, 0u);
        }
        --i2;
        h = h * 31u + i2;
    } while (i1 <= 2u);
    do {
        if (((u[0].w ^ (i1 ^ p)) + h.z) % 5u == 3u)
            break;
        h.x = h.x * 31u + h.z;
    } while (false);
    do {
        for (T1 i5 = 0u; i5++ != 3u;)
            i1 = (h.z & 32u) == 0u;
        h = h * 31u + i5;
        break;
    } while (true);
    h = h * 31u + uint4(i1, v1, 0u, 0u);
    results[p] = h;
}
