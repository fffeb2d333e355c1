// glslang 16.6 and 12.0, front end: a wrong result. `sign` takes a uint for an int.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-sign-of-uint.hlsl
// Expected: 1, as from fxc, and from DXC since its pull request 1825. Actual: -1.
// Cause, from the emitted code: the argument is cast to int for GLSL.std.450 SSign.
// check: --target glslang
// inputs: 0x80000000
// dialect: glslang
uint u;
int main() : SV_Target
{
    return sign(u);
}
