// glslang 16.6: a wrong result. `GetDimensions` of a byte-address buffer gives words, not bytes.
// Command:  glslang -D -V -e main -S frag glslang-raw-size-in-words.hlsl
// Expected: 4, as from Slang. Actual: 1.
// check: --target glslang
// inputs:
// contents: a (size 1) = 0
// dialect: glslang
ByteAddressBuffer a;
uint main() : SV_Target
{
    int b;
    a.GetDimensions(b);
    return b;
}
