// dialect: dxc2021
// inputs: 3
// right: 2 4294967291 2309 3
uint n;
struct Packed { uint low : 4; int signedPart : 4; uint high : 24; };
uint4 main() : SV_Target
{
    Packed p = (Packed)0;
    p.low = 15;
    p.signedPart = 5;
    for (uint i = 0; i < n; i++) {
        p.low += 1;
        if (p.high++ == 1)
            continue;
        p.signedPart += 3;
    }
    Packed listed = { n + 18, 0, n * n };
    return uint4(p.low, p.signedPart, listed.low + 256 * listed.high, p.high);
}
