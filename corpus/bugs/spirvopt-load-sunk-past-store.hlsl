// spirv-opt 2026.4 `--code-sink`: a wrong result.
// Command:  hlslsmith compile FILE --emit spirv --passes none -o in.spv &&
//           spirv-opt --eliminate-dead-code-aggressive --code-sink in.spv -o out.spv
// Expected: 0, which in.spv computes. Actual: 1.
// Cause, from the emitted code: the first load of the buffer moves to its use, past the store to the same element.
// check: --passes none --via 'spirv-opt --eliminate-dead-code-aggressive --code-sink {in} -o {out}'
RWStructuredBuffer<int4> a;
[numthreads(1, 1, 1)]
void main()
{
    int b = a[0].x, c = 1;
    a[0]++;
    while (c)
        c = 0;
    a[0] = b;
}
