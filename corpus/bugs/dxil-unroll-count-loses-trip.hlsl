// DXC 1.9, DXIL: a wrong result. A `do` loop with `[unroll(1)]` loses the side effect of the test before its `break`.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-unroll-count-loses-trip.hlsl
// Expected: 2, as from vkd3d and with -Od. Actual: 1.
// check: --target dxc-dxil
// dialect: dxil2021
int main() : SV_Target
{
    int a = 1;
    [unroll(1)] do
        if (!a++)
            break;
    while (1);
    return a;
}
