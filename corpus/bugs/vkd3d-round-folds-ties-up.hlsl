// vkd3d 2.1, constant folding: a wrong result. `round` of a constant takes a half away from zero.
// Command:  vkd3d-compiler -x hlsl -p ps_5_0 -b d3d-asm vkd3d-round-folds-ties-up.hlsl
// Expected: 2, as from the `round_ne` that it emits for a value that is not constant. Actual: 3.
// check: --target vkd3d
// dialect: vkd3d
float main() : SV_Target
{
    return round(2.5);
}
