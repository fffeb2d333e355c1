// fxc 10.0: a crash. A variable takes an element of a uniform array that it indexes itself, in a `[loop]` of one trip.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-uniform-index-in-loop-of-one-trip.hlsl
// Expected: valid code, as from vkd3d. Actual: an access violation.
// check: --target fxc
// dialect: fxc
cbuffer B { int a[2]; };
int main(float b : SV_Position) : SV_Target
{
    int c = b;
    [loop] do
        c = a[c & 1];
    while (0);
    return c;
}
