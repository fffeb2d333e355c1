// dialect: dxc2021
// inputs: 3
// right: 10 0 0 0
Texture2DMS<float4> samples : register(t1);
RaytracingAccelerationStructure scene : register(t2);
struct Ray { RayDesc description; };
float4 resolve(int2 at) { return samples.Load(at, 0); }
float4 blurred(int2 at) { return resolve(at) + resolve(at + 1); }
float4 attribute(float4 value) { return EvaluateAttributeCentroid(value); }
uint n < string label = "Trips"; >;
static uint total;
void add(uint amount) { total += amount; }
void forward(uint amount) { return add(amount + 7); }
[RootSignature("CBV(b0)")]
uint4 main([[vk::location(0)]] float4 : SV_Position) : SV_Target
{
    forward(n);
    return uint4(total, 0, 0, 0);
}
