// proof: partial
AppendStructuredBuffer<uint> list : register(u0);
[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID)
{
    if (id.x & 1u)
        list.Append(id.x);
}
