//! The optimising HLSL to TPF and SPIR-V compiler of hlslsmith.
