// proof: counterexample
void main(uint2 key : KEY, out uint4 first : SV_Target0, out uint4 second : SV_Target1)
{
    first = key.x;
#ifdef COMPILED
    second = key.y == 0x31415926u;
#else
    second = 0u;
#endif
}
