// DXC 1.9, DXIL: a wrong result. With `-Od`, the result is never stored after a loop that only its `[unroll(n)]` ends.
// Command:  dxc -T ps_6_0 -Od -Fc a.txt dxil-output-lost-after-unrolled-loop.hlsl
// Expected: 0, as from fxc and vkd3d. Actual: no store.
// check: --target dxc-dxil
// dialect: dxil2021
// flags: -Od
int main() : SV_Target
{
    int2 a = 1;
    int b;
    while (1) {
        [unroll(1)] for (; 1;)
            ;
        a *= 1;
        break;
    }
    return a.x & 1 ? 0 : b;
}
