// vkd3d 2.1: invalid output. A float's `-` is folded into a store to a buffer, which takes no modifier.
// Command:  vkd3d-compiler -x hlsl -b d3d-asm -p cs_5_0 vkd3d-modifier-on-store.hlsl
// Expected: a `mov` before the store, as from DXIL. Actual: `store_structured u0.x, l(0), l(0), -r0.xxxx`.
// check: --target vkd3d
// dialect: vkd3d
int a;
RWStructuredBuffer<float> b;
[numthreads(1, 1, 1)]
void main()
{
    b[0] = -(float)a;
}
