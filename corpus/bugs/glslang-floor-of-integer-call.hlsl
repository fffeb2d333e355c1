// glslang 16.6 and 12.0, front end: a wrong result. `floor` of an integer call with two arguments becomes zero.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-floor-of-integer-call.hlsl
// Expected: 2. Actual: 0; the emitted code returns a constant and never computes `max`.
// `floor(v.y)`, `floor(abs(v.y))` and `floor((float)max(v.x, v.y))` are not affected, and `floor(dot(v, v))` is.
// Likely cause: the call's node is taken for an argument list when the argument is converted to float.
// check: --target glslang
// dialect: glslang
int main() : SV_Target
{
    int2 v = int2(1, 2);
    return floor(max(v.x, v.y));
}
