// DXC 1.9, DXIL: a wrong result. A static struct keeps its old value as the `out` argument of a function that returns the assignment to it.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-out-struct-returned-by-assignment.hlsl
// Expected: 0, as from fxc. Actual: 1.
// check: --target dxc-dxil
// dialect: dxil2021
struct S { int m; int n; };
static S a = { 0, 1 };
S f(out S b) { return b = (S)0; }
int main() : SV_Target
{
    int c = 1;
    if (c)
        f(a);
    return a.n;
}
