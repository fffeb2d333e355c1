// Slang 2026.14.1, parser: a valid shader is rejected. A statement cannot start with a variable and `<`.
// Command:  slangc slang-statement-starts-with-less-than.hlsl -target spirv -stage fragment -entry main -o a.spv
// Expected: it compiles. Actual: "'>' expected".
// Likely cause: the statement is tried as a declaration whose type has generic arguments.
// check: --target slang
// dialect: slang
int main() : SV_Target
{
    int a = 2;
    a < 3 && a++;
    return a;
}
