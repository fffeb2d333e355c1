// DXC 1.9, DXIL: a hang. A static struct that is assigned to itself.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-static-struct-assigned-to-itself.hlsl
// Expected: valid code, as for SPIR-V. Actual: no end.
// check: --target dxc-dxil --time-limit 5s
// dialect: dxil2021
struct S { int m; };
static S a;
int main() : SV_Target
{
    a = a;
    return 0;
}
