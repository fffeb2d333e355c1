// DXC 1.9, DXIL: a wrong result. A wave operation before a `return` in a loop runs after the loop, among all lanes.
// Command:  dxc -T ps_6_0 -Fc a.txt dxil-waterfall-return.hlsl
// Expected: the first lane with the same `b`. Actual: the first lane of the wave.
// check: --target dxc-dxil
// dialect: dxil2021
// profile: ps_6_0
int main(float4 a : SV_Position) : SV_Target
{
    int b = a;
    while (1)
        if (b == WaveReadLaneFirst(b))
            return WaveReadLaneFirst(WaveGetLaneIndex());
}
