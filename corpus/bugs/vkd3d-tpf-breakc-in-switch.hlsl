// vkd3d 2.1 and 1.2, TPF to SPIR-V: a wrong result. `breakc` inside a `switch` leaves the enclosing loop.
// Command:  vkd3d-compiler -x dxbc-tpf -b spirv-binary vkd3d-tpf-breakc-in-switch.dxbc
// The .dxbc beside this file is this shader with `if (x == 0) break;` as `breakc_z r0.x`. Neither vkd3d's HLSL
// front end nor hlslsmith's compiler writes that instruction there, so this source alone does not show the fault.
// Expected: 2 in column 0, 22 elsewhere. Actual: 0 in column 0.
// Cause: vkd3d reads `breakc` as Direct3D 9's `breakp`, which only knows loops. In TPF it leaves the innermost loop
// or switch. With no loop around it, the file is refused: "E1000: Encountered 'breakp' instruction outside loop."
// check: --compile-cmd 'sh -c "cp vkd3d-tpf-breakc-in-switch.dxbc $1" {in} {out}' --via vkd3d
uint4 main(float4 position : SV_Position) : SV_Target
{
    uint x = position.x, h = 0;
    [loop] for (uint i = 0; i < 2; i++)
    {
        switch (x) { default: if (x == 0) break; h += 10; break; }
        h++;
    }
    return h;
}
