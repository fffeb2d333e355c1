// proof: proved
cbuffer Inputs { float x; uint n; };
float main() : SV_Target
{
    float sum = 0;
    for (uint i = 0; i < n; i++)
        sum = sum * 0.9 + x;
    return sum;
}
