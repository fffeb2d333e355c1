// naga 31.0.1, WGSL to SPIR-V: invalid output. It asks for 16-bit storage without the extension that provides it.
// Command:  hlslsmith compile FILE --emit spirv --workarounds naga -o a.spv && naga a.spv a.wgsl && naga a.wgsl b.spv
// Expected: valid code. Actual: spirv-val says that StorageBuffer16BitAccess requires SPV_KHR_16bit_storage.
// check: --workarounds naga --via naga-wgsl
// dialect: dxc2021
// profile: ps_6_2
// flags: -enable-16bit-types
int main() : SV_Target
{
    uint16_t a = 4u;
    while (0u + a)
        a -= 1u;
    return a;
}
