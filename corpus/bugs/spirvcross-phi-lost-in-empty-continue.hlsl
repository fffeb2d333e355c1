// SPIRV-Cross 1.4.357, GLSL and HLSL back ends: the output never ends.
// Command:  glslangValidator -D -V -S frag -e main -o a.spv FILE && spirv-cross a.spv
// Expected: 1, which a.spv computes. Actual: `for (; _52 < 1; ) { }`.
// Cause, from the emitted code: the continue construct is two blocks that only branch, and the value that the second
// passes to the header's phi is never assigned.
// check: --target glslang --via spirv-cross-glsl
// dialect: glslang
void f()
{
    if (0)
        ;
}
int main() : SV_Target
{
    int a = 0;
    for (; a < 1; f())
        a++;
    return a;
}
