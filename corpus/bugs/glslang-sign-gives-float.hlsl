// glslang 16.6, front end: a wrong result. `sign` of a float is a float, where HLSL gives an int.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-sign-gives-float.hlsl
// Expected: 0, from an integer division. Actual: -1, from FSign, OpFDiv and OpFMul.
// check: --target glslang
// inputs: 0xc0400000
// dialect: glslang
float u;
int main() : SV_Target
{
    return sign(u) / 2 * 2;
}
