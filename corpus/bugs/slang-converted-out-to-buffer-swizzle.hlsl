// Slang 2026.14.1: invalid SPIR-V. An `out` argument that is a swizzle of a buffer element is not converted.
// Command:  slangc slang-converted-out-to-buffer-swizzle.hlsl -target spirv -stage compute -entry main -o a.spv && spirv-val a.spv
// Expected: valid code that gives (2, 1, 0, 0). Actual: "The Component Type of Vector 2 must be the same as ResultType".
// Cause, from the emitted code: the int2 is shuffled straight into the uint4. For a local variable it is cast first.
// check: --target slang
// dialect: slang
RWStructuredBuffer<uint4> b;
void f(out int2 a)
{
    a = int2(1, 2);
}
[numthreads(1, 1, 1)]
void main()
{
    f(b[0].yx);
}
