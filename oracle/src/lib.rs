//! What compiled code computes.
//!
//! The readers turn the very bytes that a compiler emitted into the IR. The interpreter runs that IR on lanes
//! and the prover runs it on terms, while the GPU oracle hands the bytes to a Vulkan driver.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

pub mod gpu;
mod interface;
pub mod interp;
pub mod smt;
mod spirv;
mod tpf;

pub use interface::{interface_mismatch, moved_binding, wrong_binding};
pub use spirv::read_spirv;
pub use tpf::read_tpf;

/// Why compiled code could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    /// It certainly breaks its format's specification, which is the compiler's fault.
    #[error("{0}")]
    Invalid(String),
    /// It may well be valid, but uses something that the reader does not know.
    #[error("unsupported: {0}")]
    Unsupported(String),
}
