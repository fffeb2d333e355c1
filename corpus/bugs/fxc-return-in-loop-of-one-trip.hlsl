// fxc 10.0: a hang. A loop that only returns, inside a loop of one trip.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-return-in-loop-of-one-trip.hlsl
// Expected: valid code, as from DXIL. Actual: no end.
// check: --target fxc --time-limit 5s
// dialect: fxc
int a;
int main() : SV_Target
{
    while (1) {
        while (a)
            return 1;
        break;
    }
    return 0;
}
