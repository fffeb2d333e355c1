//! What HLSL means on the machine.
//!
//! A [`Source`] walks a checked shader directly, with no lowering, and everything else is compared with it. It is
//! written once for any domain of values: concrete lanes, or the prover's terms.
//!
//! Undefined behaviour is a result, not an error: the lane is marked and is not compared.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod eval;
mod source;
mod watch;

pub use eval::{Observer, Settings};
pub use source::{Run, Source, run};
