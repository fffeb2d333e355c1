// Lavapipe from Mesa 26.2.3, driver: a wrong result on valid SPIR-V. A derivative of a texel that only odd pixels load is wrong.
// Command:  hlslsmith compile FILE --emit spirv, drawn on 8x8 pixels with one covering triangle.
// Expected: -3 in pixel (4, 5), which SwiftShader gives. Actual: -4.
// check: --target builtin-spirv --oracle gpu --adapter llvmpipe
// inputs:
// contents: a (size 1x1) = 1
// dialect: dxil2018
Texture2D<int> a;
int main(float4 p : SV_Position) : SV_Target
{
    float b = p.x;
    int c = b;
    if (c % 2)
        b = a[0];
    return ddx_fine(b);
}
