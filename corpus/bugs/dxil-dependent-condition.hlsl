// DXC 1.9, DXIL: a rejection. `?:` whose condition depends on a template's type.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-dependent-condition.hlsl
// Expected: valid code. Actual: "cannot initialize return object".
// check: --target dxc-dxil
// dialect: dxil2021
template<typename T> int f(T a) { return a ? 1 : 2; }
int main() : SV_Target
{
    return f(1u);
}
