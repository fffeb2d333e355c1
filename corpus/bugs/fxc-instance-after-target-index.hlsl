// fxc 10.0: a crash. `SV_InstanceID` is packed behind `SV_RenderTargetArrayIndex`, in an order that fxc's validator forbids.
// Command:  fxc /T ps_5_0 /Fc a.txt fxc-instance-after-target-index.hlsl
// Expected: valid code, as with the parameters swapped. Actual: "X8000: Invalid Bytecode: Named register components cannot appear to the left".
// check: --target fxc
// dialect: fxc
uint main(uint layer : SV_RenderTargetArrayIndex, uint instance : SV_InstanceID) : SV_Target
{
    return layer + instance;
}
