// Several constant buffers, with packing, and an array that is indexed in a loop.
struct Light { float3 colour; uint steps; int2 range; };
cbuffer Frame : register(b1) { uint count; float2 scale; uint4 table[4]; Light light; };
cbuffer Material : register(b3) { int bias; float weights[3]; };
uint loose;

uint4 main(float4 position : SV_Position) : SV_Target
{
    uint x = position.x, sum = loose;
    for (uint i = 0; i < (count & 3) + 1; i++)
    {
        if (i == (x & 3))
            continue;
        sum = sum * 3 + table[(i + x) & 3].y + (int)weights[i % 3];
    }
    return uint4(sum, (int)(scale.y + light.colour.z), light.steps + light.range.y, bias);
}
