//! The HLSL language, in two trees.
//!
//! [`syntax`] is the text as written: the generator builds it, the reducer edits it and the printer
//! writes it. [`typed`] is the same shader after checking in one [`Dialect`], with names resolved and
//! conversions spelled out but nothing lowered: the reference evaluates it and the compiler starts from it.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod case;
mod check;
mod dialect;
mod error;
mod header;
mod lexer;
pub mod limits;
mod parse;
mod preprocess;
mod print;
mod scopes;
mod sources;
mod span;
mod spelling;
pub mod syntax;
pub mod typed;
mod types;
pub mod visit;

pub use case::Case;
pub use check::{Semantic, StageKind, check, check_as, intrinsics};
pub use dialect::{Dialect, Holds, Rules};
pub use error::{Error, ErrorKind};
pub use lexer::count_tokens;
pub use parse::{parse, parse_as};
pub use sources::{Layout, Sources};
pub use span::Span;
pub use types::{ArrayType, Field, Scalar, StructType, Type};
