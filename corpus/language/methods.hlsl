// dialect: dxc2021
// inputs: 3
// right: 18 12 45 7
uint n;
namespace shapes {
    struct Counter {
        uint count;
        static const uint step = 2;
        uint next() { return count += step; }
        uint peek() { return this.count; }
        static uint twice(uint x) { return 2 * x; }
        void reset(uint to);
    };
    uint total(Counter counter) { return counter.count; }
}
void shapes::Counter::reset(uint to) { count = to; }
namespace shapes {
    class Tally : Counter {
        uint calls;
        uint next() { calls++; return Counter::next() + twice(calls); }
    };
}
using shapes::Tally;
Tally made() { Tally tally; tally.count = 7; tally.calls = 0; return tally; }
uint4 main() : SV_Target
{
    Tally tally = (Tally)0;
    uint sum = 0;
    do {
        if (tally.calls == 1)
            continue;
        sum += tally.peek();
    } while (tally.next() < 4 * n);
    uint seen = tally.next() + 2;
    tally.reset(11);
    tally.count += tally.step / 2;
    return uint4(seen, total(tally), 41 + sum, made().peek());
}
