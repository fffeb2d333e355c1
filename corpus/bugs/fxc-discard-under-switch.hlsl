// fxc 10.0: a wrong result. A `discard` in the only case of a `switch` on a remainder loses its condition.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-discard-under-switch.hlsl
// Expected: every fourth column is discarded, as from DXIL. Actual: all are.
// check: --target fxc
// dialect: fxc
int main(float4 p : SV_Position) : SV_Target
{
    switch ((uint)p.x % 4u) {
    case 0:
        discard;
        break;
    }
    return 0;
}
