// naga 31.0.1, SPIR-V front end: a crash. A load from an array of textures.
// Likely cause: it looks up the type of the coordinates without the layer, which the module need not declare.
// Command:  hlslsmith compile naga-load-from-texture-array.hlsl --emit spirv -o a.spv && naga a.spv b.spv
// Expected: it translates, as SPIRV-Cross does. Actual: a panic, "Required coordinate type should have been set up".
// check: --via naga
// dialect: fxc
Texture2DArray<float> a;
int main() : SV_Target
{
    return a[(uint3)0];
}
