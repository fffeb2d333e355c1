// Slang 2026.14.1: a segmentation fault when an initialiser names a variable that a later declarator shadows.
// Command:  slangc slang-later-declarator-shadows.hlsl -target spirv -stage fragment -entry main -o a.spv
// Expected: 1, as vkd3d and glslang give. Two declarations in place of the one are compiled rightly.
// Likely cause: all names of a declaration enter the scope at once, so `b` and the inner `a` initialise each other.
// check: --target slang
// dialect: slang
int main() : SV_Target
{
    int a = 1;
    {
        int b = a, a = b;
        return a;
    }
}
