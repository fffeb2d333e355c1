// glslang 16.6 and 12.0, front end: a wrong result. `dot` of two uint vectors has the type int.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-dot-of-uint-is-signed.hlsl
// Expected: 1. Actual: 0xffffffff.
// Cause, from the emitted code: both arguments are cast to int, so the shift that follows is arithmetic.
// check: --target glslang
// inputs: 0x80000000 0 1 1
// dialect: glslang
uint4 u;
uint main() : SV_Target
{
    return dot(u.xy, u.zw) >> 31;
}
