// vkd3d 2.1, HLSL optimiser: the compiler never ends.
// Command:  vkd3d-compiler -x hlsl -p ps_5_0 -b dxbc-tpf -o a.dxbc vkd3d-array-assigned-to-itself.hlsl
// Expected: it compiles, and gives 3. Actual: it spins in one pass. It needs the loop and the run-time index.
// Likely cause: copy propagation replaces a load of `a[i]` by a load of the array that `a` was copied from, which is
// `a`, and reports progress each time.
// check: --target vkd3d --time-limit 3s
// inputs: 0
// dialect: vkd3d
uint i;
int main() : SV_Target
{
    int a[2] = { 1, 2 };
    [loop] for (int k = 0; k < 2; k++) {
        a = a;
        a[i & 1] += 1;
    }
    return a[0];
}
