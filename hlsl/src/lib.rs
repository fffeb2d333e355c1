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
mod inputs;
mod lexer;
pub mod limits;
mod matrix;
mod options;
mod parse;
mod preprocess;
mod print;
mod resource_kind;
mod scalar;
mod scopes;
mod sources;
mod span;
mod spelling;
mod storage;
pub mod syntax;
pub mod typed;
mod types;
pub mod walk;

pub use case::Case;
pub use check::{check, check_as, check_with, intrinsics};
pub use dialect::{Dialect, Holds, Model, Pitfall, Profile, ProfileError, Repertoire, Rules, StageKind};
pub use error::{Error, ErrorKind};
pub use inputs::{Given, Inputs, Number, Signature};
pub use lexer::count_tokens;
pub use matrix::{Major, Matrix};
pub use options::{
    Argument, CompileOptions, Define, EntryPoint, Flag, FlagError, arguments, is_flag, is_name, swap_names,
};
pub use parse::{parse, parse_as, parse_with};
pub use resource_kind::{ResourceKind, Usage};
pub use scalar::Scalar;
pub use sources::{Layout, Sources};
pub use span::{NodeId, Span};
pub use types::{ArrayType, Field, ResourceType, StructType, Type};
