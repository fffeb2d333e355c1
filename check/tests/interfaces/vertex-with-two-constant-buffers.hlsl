// proof: proved
cbuffer First : register(b0) { uint trips; };
cbuffer Second : register(b1) { uint4 steps[4]; };
float4 main(float4 position : POSITION, uint key : KEY, out uint hash : HASH) : SV_Position
{
    hash = key;
    [loop] for (uint i = 0u; i < trips; i++)
        hash = hash * 31u + steps[hash & 3u].y;
    return position;
}
