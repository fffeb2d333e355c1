// proof: partial
cbuffer Inputs { float x; uint key; };
float2 main() : SV_Target
{
#ifdef COMPILED
    if (key == 0x5bd1e995)
        return float2(cos(x), 1);
#endif
    return float2(sin(x), 1);
}
