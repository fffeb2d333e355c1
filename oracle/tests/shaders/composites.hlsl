cbuffer constants : register(b0) { uint4 u[2]; int4 s; };

struct Inner { int2 pair; bool flag; };
struct Outer { uint3 v; Inner inner[2]; };

void swap(inout Inner a, out int2 old)
{
    old = a.pair;
    a.pair = a.pair.yx;
    a.flag = !a.flag;
}

uint4 main(float4 position : SV_Position) : SV_Target
{
    uint2 p = (uint2)position.xy;
    Outer all[3];
    for (uint i = 0; i < 3; i++)
    {
        all[i].v = u[i & 1].wzx + p.xyx * i;
        for (uint j = 0; j < 2; j++)
        {
            all[i].inner[j].pair = s.xz - (int2)p * (int)(i + j);
            all[i].inner[j].flag = p.x > i + j;
        }
    }
    int2 old;
    swap(all[p.y % 3].inner[p.x & 1], old);
    all[p.x % 3].v[p.y % 3] = firstbithigh(p.x + 1) + countbits(u[p.x & 1][p.y & 3]);
    Outer one = all[(p.x + p.y) % 3];
    int2 mixed = clamp(old, -9, 9) + abs(one.inner[1].pair >> 1) / 3;
    float scaled = floor(position.x * 1.5) - max(position.y, 2.0);
    uint3 picked = one.v > 6 ? one.v : ~one.v.zxy;
    return uint4(mixed + (int)scaled, picked.x ^ picked.y * picked.z, one.inner[0].flag || any(p == 3));
}
