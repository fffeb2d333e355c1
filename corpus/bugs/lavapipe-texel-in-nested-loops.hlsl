// Lavapipe from Mesa 26.2.3, driver: a crash on valid SPIR-V. A texel is changed in the third loop of a nest.
// Command:  hlslsmith compile FILE --emit spirv, drawn on 8x8 pixels with one covering triangle.
// Expected: 0 everywhere, which SwiftShader gives. Actual: a segmentation fault, although no loop is entered.
// check: --target builtin-spirv --oracle gpu --adapter llvmpipe
// inputs: 0
// contents: b (size 1) = 0
// dialect: portable
int a;
RWBuffer<int> b;
int main() : SV_Target
{
    while (a)
        for (int c = 0, d = 0; c++ < 3;)
            while (d++)
                InterlockedMax(b[0], 0);
    return 0;
}
