// Slang 2026.14.1: a wrong result. A store to a swizzle of a swizzle goes to the wrong component.
// Command:  slangc slang-store-to-swizzle-of-swizzle.hlsl -O0 -target spirv-asm -stage fragment -entry main
// Expected: (3, 5, 7, 2). Actual: (3, 2, 7, 9), from an access chain to component 1.
// With two components, as in `a.wy.yx = u.zz`, a vector is stored to a scalar and the SPIR-V is invalid.
// Cause, from the emitted code: the two swizzles become one index, which is the number of components. The same happens
// to a read in the initialiser of a static global.
// check: --target slang
// inputs: 3 5 7 9
// dialect: slang
uint4 u;
uint4 main() : SV_Target
{
    uint4 a = u;
    a.wy.x = 2;
    return a;
}
