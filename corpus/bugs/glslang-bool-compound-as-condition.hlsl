// glslang 16.6, front end: a segmentation fault. `|=` on a bool is the condition of an `if`.
// Command:  glslangValidator -D -V -Od -S frag -e main glslang-bool-compound-as-condition.hlsl
// Expected: it compiles, and gives 1. Actual: it dies in HlslParseContext::convertConditionalExpression.
// Likely cause: the assignment yields no node, and the condition is not checked for that.
// check: --target glslang
// inputs: 3
// dialect: glslang
uint u;
int main() : SV_Target
{
    bool a = true;
    if (a |= u == 0)
        return 1;
    return 0;
}
