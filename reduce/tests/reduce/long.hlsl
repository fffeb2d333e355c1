// inputs: 1 2 3 4 5 6 7 8
// inputs: 9 0 0xffffffff 77 3 1 0x80000000 2
// dialect: fxc
cbuffer Inputs : register(b0) { uint4 u[2]; };
struct Pair { uint2 low; int high[2]; };
static uint hash = 17u;
static int steps = 0;

uint mix(uint word)
{
    hash = hash * 31u + word;
    return hash >> 3u;
}

bool tick(inout int budget, out uint spent)
{
    spent = (uint)steps++;
    budget -= 1;
    return budget > 0;
}

uint walk(Pair pair, uint limit)
{
    uint total = pair.low.y;
    [loop] for (uint i = 0u; i < (limit & 3u) + 1u; i++) {
        switch (i + pair.low.x) {
        case 0u:
        case 3u:
            total += mix(i);
            break;
        case 5u:
            return total ^ 9u;
        default:
            total ^= (uint)pair.high[i & 1u];
            break;
        }
        if (total % 5u == 2u)
            continue;
        total = total * 3u + u[1].z;
    }
    return total;
}

uint4 main(float4 position : SV_Position) : SV_Target
{
    uint2 pixel = (uint2)position.xy;
    Pair pair = { uint2(pixel.x, u[0].y), { -3, 4 } };
    uint4 colour = uint4(u[0].x, 2u, pixel.y, 7u);
    int budget = 4;
    uint spent = 0u;
    while (tick(budget, spent)) {
        uint trips = 0u;
        do {
            colour.xz += uint2(spent, trips);
            if (pixel.x > 5u && mix(trips) > 100u)
                break;
            pair.high[trips & 1u] += (int)(colour.x & 15u);
        } while (++trips < (u[0].z & 3u));
        [branch] if (pixel.y == spent) {
            colour.w = walk(pair, pixel.x);
        } else if (u[1].x > 100u) {
            discard;
        } else {
            colour.y ^= mix(colour.w | 1u);
        }
    }
    uint table[3] = { colour.x, hash, (uint)steps };
    colour.x = table[pixel.x % 3u];
    return colour + hash;
}
