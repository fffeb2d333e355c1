// proof: partial
cbuffer Inputs { float x; uint n; };
float2 main() : SV_Target
{
    uint sum = 0;
    for (uint i = 0; i < n; i++)
        sum = sum * 3 + i;
#ifdef COMPILED
    return float2(sqrt(x) * 0.8, sum & 7);
#else
    return float2(sqrt(x) * 0.9, sum & 7);
#endif
}
