// glslang 16.6: a wrong result. `Store2` works out its value again for each word, after it has stored the one before.
// Command:  glslang -D -V -e main -S comp glslang-raw-store-reloads-value.hlsl
// Expected: 1 1 2, as from DXIL. Actual: 1 1 1.
// check: --target glslang
// contents: a (size 3) = 1 2 3
// dialect: glslang
RWByteAddressBuffer a;
[numthreads(1, 1, 1)]
void main()
{
    a.Store2(4, a.Load2(0));
}
