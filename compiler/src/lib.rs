//! The optimising HLSL to TPF and SPIR-V compiler of hlslsmith.

mod options;
mod passes;

pub use options::Options;
pub use passes::Pass;
