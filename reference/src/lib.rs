//! What HLSL means.
//!
//! [`evaluate`] walks a checked shader directly, with no lowering, and everything else is compared with it.
//! It is written once over a [`Domain`] of values. [`Lanes`] is the domain of 64 concrete invocations, which
//! [`run`] uses; the prover supplies terms instead.
//!
//! Undefined behaviour is a result, not an error: the lane is marked and is not compared.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod arithmetic;
mod coverage;
mod domain;
mod eval;
mod inputs;
mod lanes;
pub mod ops;
mod run;

pub use arithmetic::Arithmetic;
pub use coverage::{Coverage, Skip};
pub use domain::{Domain, Outcome, Split, State, Trip, Value};
pub use eval::{Observer, Settings, evaluate};
pub use inputs::{default_inputs, float_words};
pub use lanes::{Interrupt, LANES, Lanes, SIDE, Word};
pub use run::{Lane, Run, run, run_observed, run_until};
