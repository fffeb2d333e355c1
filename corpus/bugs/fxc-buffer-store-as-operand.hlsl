// fxc 10.0: a crash. An assignment to a buffer element as the right side of `+=` on it.
// Command:  fxc /T cs_5_0 /Fc a.txt fxc-buffer-store-as-operand.hlsl
// Expected: valid code. Actual: "internal error: compilation aborted unexpectedly".
// check: --target fxc
// dialect: fxc
RWStructuredBuffer<int4> a;
[numthreads(1, 1, 1)]
void main()
{
    a[0] += a[0] = 0;
}
