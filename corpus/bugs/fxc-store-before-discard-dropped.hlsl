// fxc 10.0: a wrong result. A store before a `discard` is dropped if one after it has the same address.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-store-before-discard-dropped.hlsl
// Expected: 1 in each element but the first, as from DXC, vkd3d and /Od. Actual: 0.
// check: --target fxc
// inputs:
// contents: a (size 64) = 0
// dialect: fxc
RWStructuredBuffer<int> a : register(u3);
int main(float4 b : SV_Position) : SV_Target
{
    int c = b + (int)b.y * 8;
    a[c]++;
    if (c)
        discard;
    return a[c] *= 0;
}
