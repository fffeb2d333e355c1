// inputs: 3 2 0 5 1 7 3 1 0 0xffffffff 0xfffffffc 3 3 3 4 6 0 7 6 7 3 3 0 7
// inputs: 28 27 1 30 30 28 28 14 1 0 0xfffffff9 0xfffffff8 12 16 13 7 17 16 19 12 4 8 13 28
// inputs: 0x1000001 3 31 256 1 255 0xfffffffe 0x80000000 0xffffffff 65535 0x10000 0x7fffffff 33 3 256 31 3 31 0xfffffffe 33 31 32 32 0xfffffffe
// inputs: 0x5d5038c6 0xb5edab09 0xef243693 0x274bb498 0x7e2be000 0x8678bb7a 0x95810a0a 0xfb2e386c 0x61206087 0x886643ae 0x5af3dd7 0xe6c1679e 0xf45585ee 0xb324be2 0x5172d61f 0x5e6259f5 0x594cd3cf 0x7ece069e 0x4684a805 0xe055aaaa 0x7e6a5596 0x145a7c26 0xb7dbc6db 0x61f2cf36
// dialect: portable
cbuffer Inputs : register(b0) {
    uint4 u[2];
    int4 s;
    int k1;
    int k2;
    int k3;
};
static uint t = 1u;
static int3 g1 = int3(-1, 0, 8);
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint p = (uint)position.x + (uint)position.y * 8u;
    uint4 h = u[0] + p * 93u;
    uint i1 = 1u;
    while (i1 <= 4u) {
        uint i2 = 1u;
        [loop] for (; i2 <= 4u; g1.zy = h.yw - u[1].xy, i2 = i2 + (1u + 0u)) {
            if (h.y % 5u == 3u)
                break;
        }
        h = h * 31u + i2;
        i1 = i1 * 2u;
    }
    int v1[] = { uint2(5u, 0x4f17ace4u).x, p * h.z ^ u[0].w, g1.y };
    h.x = h.x * 31u + 43u;
    h = h * 31u + uint4(v1[0], v1[1], v1[2], i1) + uint4(g1, t) * 3u;
    return h;
}
