// Matrices in both orders as inputs and outputs, and varyings that come after them.
struct Instance { float3x2 tall : TALL; row_major float2x3 wide : WIDE; };
struct Out { float4 position : SV_Position; float2x3 turned : TURNED; row_major float3x2 plain : PLAIN; float after : AFTER; };
Out main(Instance instance, float4x4 world : WORLD, float last : LAST)
{
    Out result;
    result.position = world[1];
    result.turned = transpose(instance.tall);
    result.plain = transpose(instance.wide);
    result.after = last;
    return result;
}
