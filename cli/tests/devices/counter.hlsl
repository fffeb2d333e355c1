AppendStructuredBuffer<uint> queue;
[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex)
{
    if (id == 5)
        for (uint i = 0; i < 3; i++)
            queue.Append(100 + i);
}
