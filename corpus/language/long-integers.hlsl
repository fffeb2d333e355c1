// dialect: dxc2021
// inputs: 3 0  5 1  -7 -1
// right: 4294967285 5592405 533 26
cbuffer Inputs { uint n; uint64_t big; int64_t below; };
uint4 main() : SV_Target
{
    uint64_t powers[3] = { 1, 0xffffffff, 0x100000000 };
    int64_t sum = 0;
    for (uint i = 0; i < n; i++) {
        powers[i] *= big;
        switch (powers[i]) {
        case 0x100000005: sum -= 1; continue;
        case 5: sum += 1000; break;
        default: sum += below << (i + 30); break;
        }
    }
    uint64_t mixed = below / n;
    return uint4(sum >> 32, (uint)(mixed >> 40), countbits(powers[1]) + 100 * (powers[2] >> 32),
                 (reversebits(big) >> 60) + 16 * (below < 0) + 32 * (below < n));
}
