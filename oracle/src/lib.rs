//! What compiled code computes.
//!
//! The interpreter runs code that was read back into the IR on lanes, and the prover runs it on terms, while the GPU
//! oracle hands the bytes to a Vulkan driver.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

pub mod gpu;
mod interface;
pub mod interp;
mod link;
pub mod smt;

pub use interface::{interface_mismatch, moved_binding, unknown_semantic, wrong_binding};
pub use link::{Joint, LinkError, Linked};
