// DXC 1.9, SPIR-V: a crash. `break` under an `if`, in a `switch` that `[branch]`, `[flatten]` or `[call]` turns into a chain of `if`s.
// Command:  dxc -T ps_6_0 -spirv -fvk-use-dx-layout -Fc a.txt dxc-break-in-branch-switch.hlsl
// Expected: valid code, as for DXIL. Actual: an access violation.
// check: --target dxc
// inputs: 0
// dialect: dxc2021
int a;
int main() : SV_Target
{
    int b = 0;
    [branch] switch (a) {
    default:
        if (a)
            break;
        b = 1;
        break;
    }
    return b;
}
