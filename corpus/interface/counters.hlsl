// Append and consume buffers, and a buffer with a counter. One thread makes the order certain.
AppendStructuredBuffer<uint2> kept : register(u0);
ConsumeStructuredBuffer<uint> work : register(u1);
RWStructuredBuffer<uint> list : register(u2);

[numthreads(1, 1, 1)]
void main()
{
    for (uint i = 0; i < 5; i++)
    {
        uint item = work.Consume();
        if (item & 1)
            continue;
        kept.Append(uint2(i, item));
        uint place = list.IncrementCounter();
        list[place] = item + i;
    }
}
