// fxc 10.0: a wrong result. A loop that tests an element of an array never ends if only branches with `continue` change it.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-array-in-condition-after-continue.hlsl
// Expected: 2, as from DXC and vkd3d. Actual: the code does not end.
// check: --target fxc
// inputs: 0
// dialect: fxc
int a;
int main() : SV_Target
{
    int b[1] = { 1 }, c = 0;
    while (b[0]) {
        if (a) {
            b[0]++;
            continue;
        }
        if (c++) {
            b[0]--;
            continue;
        }
    }
    return c;
}
