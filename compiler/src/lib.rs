//! The optimising HLSL to TPF and SPIR-V compiler of hlslsmith.
//!
//! [`optimize`] lowers a checked shader to IR, inlines its calls and runs the [`Pass`]es that the [`Options`]
//! list. A back end then turns the result into bytes. Each stage gives a module that can be run, so that a wrong
//! result can be blamed on one. A [`Fault`] makes a stage wrong on purpose.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod arithmetic;
mod component;
mod error;
mod faults;
mod limits;
mod longs;
mod lower;
mod options;
mod passes;
mod pipeline;
mod spirv;
mod tpf;

pub use error::Error;
pub use faults::Fault;
pub use options::Options;
pub use passes::Pass;
pub use pipeline::{LOWER, optimize, optimize_quickly, simplify};
pub use spirv::{DiscardForm, LoopForm, SpirvShape, ValueForm, Workarounds, disassemble_spirv, emit_spirv};
pub use tpf::emit_tpf;
