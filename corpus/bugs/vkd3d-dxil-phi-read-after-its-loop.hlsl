// vkd3d 2.1, DXIL to SPIR-V: a wrong result. Known before.
// Command:  dxc -T ps_6_0 -Fo a.dxil FILE && vkd3d-compiler -x dxbc-dxil -b spirv-binary -o a.spv a.dxil
// Expected: 3, which a.dxil computes. Actual: 9.
// Cause, from the emitted code: a phi's register gets its next value before the branch that leaves the loop, and is
// read after the loop.
// check: --target dxc-dxil --via vkd3d
// inputs: 3
// dialect: dxil2021
uint limit;
uint main() : SV_Target
{
    uint next = 1, last;
    do {
        last = next;
        next *= 3;
    } while (last < limit);
    return last;
}
