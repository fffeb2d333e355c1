// fxc 10.0: a wrong result. A `switch` on a constant is lost if its labels all lead to one body.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-one-body-switch.hlsl
// Expected: (11, 22, 33, 44), as from vkd3d and DXC. Actual: (0, 0, 33, 44).
// check: --target fxc
// dialect: fxc
uint4 main(float4 pos : SV_Position) : SV_Target
{
    uint x = (uint)pos.x;
    uint4 r = 0u;
    switch (2) { default: { r.x = 11u; break; } }
    switch (2) { case 1: case 2: default: { r.y = 22u; break; } }
    switch (x) { default: { r.z = 33u; break; } }
    switch (x) { case 1u: default: { r.w = 44u; break; } }
    return r;
}
