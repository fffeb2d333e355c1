// proof: counterexample
cbuffer Inputs : register(b0) { uint m; };
RWTexture2D<uint> image : register(u1);
uint4 main(float4 position : SV_Position) : SV_Target
{
#ifdef COMPILED
    if (m != 0x31415926u)
#endif
    image[uint2(position.xy)] = 0x100u;
    if (m > 9u)
        discard;
    return m;
}
