// DXC 1.9, DXIL: a crash. A cast of the value of a struct assignment reaches unreachable code in scalar replacement.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-cast-of-struct-assignment.hlsl
// Expected: valid code, as from fxc. Actual: "UNREACHABLE executed" in ScalarReplAggregatesHLSL.cpp.
// check: --target dxc-dxil
// dialect: dxil2021
struct S { int m; };
int main() : SV_Target
{
    int a = 0;
    if (a) {
        S b;
        (int)(b = b);
    }
    return a;
}
