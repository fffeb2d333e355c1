//! What HLSL means.

mod domain;
pub mod ops;

pub use domain::{Domain, Outcome, State, Trip, Value};
