// proof: proved
cbuffer Inputs { uint m, n; };
uint4 main() : SV_Target
{
    uint a = m, b = n;
    [unroll] for (uint i = 0u; i < 24u; i++)
    {
        a = (a + b) ^ 0x1234u;
        b = (b + a) ^ 0x4321u;
    }
    return a * b;
}
