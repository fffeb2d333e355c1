// inputs: 1 2 0x3f800000
// dialect: fxc
typedef const int Count;
struct Pair { int2 a; float b[2]; };
cbuffer Inputs : register(b0) { uint4 u : packoffset(c0); Pair p : packoffset(c1); };
static const Count N = 2 + 1;
static uint table[][2] = { { 1, 2 }, { 0x80000000u, 010 } };
int twice(int a, int b = 2);
int twice(int a, int b) { return a * b; }
float twice(float a) { return a * 2.0; }
void swap(inout int a, in out int b, out bool same)
{
    static int calls;
    calls++;
    int t = a;
    a = b, b = t;
    same = a == b;
}
float4 main(float4 pos : SV_Position, nointerpolation uint id : ID) : SV_Target
{
    Pair q = (Pair)0;
    int i = -(-1), j = (i + 1) * 2, k[N] = (int[N])7;
    bool same;
    half h = 1.5h;
    [unroll(4)] for (int n = 0; n < N; ++n) {
        [branch] if (n & 1)
            continue;
        else if (!u.x || u.y && ~u.z)
            break;
        k[n] <<= n;
    }
    [loop] while (i-- > 0)
        ;
    [[dependency_length(2)]] do {
        swap(q.a.x, j, same);
    } while (false);
    switch (u.w % 3u) {
    case 0:
    case N - 2:
        discard;
        break;
    default: {
        q.a.yx = p.a;
        break;
    }
    }
    clip(pos.x - 1e-3);
    return float4(same ? twice(j) : twice(h), table[1][id & 1], (1).xx + vector<int, 2>(k[0], abs(i)));
}
