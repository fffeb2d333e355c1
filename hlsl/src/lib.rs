//! The HLSL language, in two trees.
//!
//! [`syntax`] is the text as written: the generator builds it, the reducer edits it and the printer
//! writes it. [`typed`] is the same shader after checking in one [`Dialect`], with names resolved and
//! conversions spelled out but nothing lowered: the reference evaluates it and the compiler starts from it.

mod dialect;
mod span;
pub mod syntax;
pub mod typed;
mod types;

pub use dialect::{Dialect, Rules};
pub use span::Span;
pub use types::{ArrayType, Field, Scalar, StructType, Type};
