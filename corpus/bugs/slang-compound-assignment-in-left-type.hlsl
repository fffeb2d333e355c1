// Slang 2026.14.1: a wrong result. A compound assignment converts its right side before it computes.
// Command:  slangc slang-compound-assignment-in-left-type.hlsl -target spirv-asm -stage fragment -entry main
// Expected: 0, from (int)(2 - 1.5). Actual: 1, from 2 - (int)1.5. So `a /= 0.5` is refused as a division by zero.
// check: --target slang
// dialect: slang
int main() : SV_Target
{
    int a = 2;
    a -= 1.5;
    return a;
}
