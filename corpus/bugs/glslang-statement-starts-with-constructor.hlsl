// glslang 16.6 and 12.0, parser: a valid shader is rejected. A statement cannot start with a constructor and go on.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-statement-starts-with-constructor.hlsl
// Expected: it compiles. Actual: "';' : Expected".
// Likely cause: the statement is tried as a declaration, and the parser cannot back out of that.
// check: --target glslang
// dialect: glslang
int main() : SV_Target
{
    int a = 2;
    bool2(a, a).x || a++;
    return a;
}
