// Lavapipe from Mesa 26.2.3, driver: a wrong result on valid SPIR-V.
// Command:  hlslsmith compile FILE --emit spirv, drawn on 8x8 pixels with one covering triangle.
// Expected: -7 everywhere, which SwiftShader gives. Actual: 0 in pixels (7, 0), (6, 1) and (7, 1).
// Likely cause: the load of `b` after the loop reuses the one inside it, which gave zero on a last trip that only a
// helper invocation made. The wrong pixels are three of one quad.
// check: --target builtin-spirv --oracle gpu --adapter llvmpipe
// inputs: 0 0 0 0 0 0 0 0 0 0 0 0xc0e00000
// dialect: vkd3d
cbuffer B { int a[2]; float4 b; };
int main(float c : SV_Position) : SV_Target
{
    int d = c;
    do
        c = dot(0, b.zzyy);
    while (d++ % 11);
    return c + dot(1, b);
}
