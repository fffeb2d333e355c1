//! The limits on a shader. They bound the time, memory and stack of every later stage.
//!
//! The deepest shaders need more stack than a spawned thread has by default: 8 MB is enough for this crate.

use crate::error::Result;
use crate::{Error, ErrorKind, Span};

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub maximum: usize,
    /// What is counted.
    pub unit: &'static str,
}

pub const SOURCE: Limit = Limit { maximum: 16 << 20, unit: "bytes of source" };
pub const TOKENS: Limit =
    Limit { maximum: 4_000_000, unit: "tokens, counting every step of macro expansion" };
pub const MACRO_DEPTH: Limit = Limit { maximum: 200, unit: "macro calls nested in arguments" };
pub const INCLUDE_DEPTH: Limit = Limit { maximum: 64, unit: "nested includes" };
pub const INCLUDES: Limit = Limit { maximum: 10_000, unit: "includes" };
/// Each link of an operator chain or of an `else if` chain is a level.
pub const NESTING: Limit = Limit { maximum: 1000, unit: "levels of nested statements and expressions" };
pub const CALL_NESTING: Limit = Limit { maximum: 4000, unit: "levels of nesting along a chain of calls" };
/// Fuel counts only loop trips, so this bounds the work between them.
pub const CALL_TREE: Limit =
    Limit { maximum: 1 << 23, unit: "statements and expressions once calls are inlined" };
pub const TYPE_DEPTH: Limit = Limit { maximum: 32, unit: "levels of nested arrays and structs" };
pub const DEFINITIONS: Limit =
    Limit { maximum: 64, unit: "structs, namespaces and templates defined within each other" };
pub const TYPE_SIZE: Limit = Limit { maximum: 1 << 16, unit: "components in one type" };
pub const STORAGE: Limit = Limit { maximum: 1 << 18, unit: "components in all variables" };
pub const CONSTANT_WORDS: Limit = Limit { maximum: 1 << 14, unit: "words in a constant buffer" };
pub const VIEWS: Limit = Limit { maximum: 4096, unit: "resources, counting each element of an array" };
pub const CONTENTS: Limit = Limit { maximum: 1 << 22, unit: "words in the resources of one input set" };
pub const THREADS: Limit = Limit { maximum: 1 << 16, unit: "threads in a dispatch" };
pub const OVERLOADS: Limit = Limit { maximum: 256, unit: "overloads of one function" };
pub const TEMPLATE_ARGUMENTS: Limit = Limit { maximum: 64, unit: "arguments of a template" };
pub const TEMPLATE_DEPTH: Limit = Limit { maximum: 128, unit: "templates that each need the next" };
pub const TEMPLATE_SIZE: Limit = Limit { maximum: 1 << 20, unit: "nodes in all instances of templates" };
pub const IMPORTS: Limit =
    Limit { maximum: 1 << 20, unit: "names that `using`, bases and namespaces bring in" };
pub const VARYINGS: Limit = Limit { maximum: 32, unit: "inputs or outputs of the entry point" };

/// The length that an array of resources gets if it states none.
pub const UNBOUNDED: usize = 32;

impl Limit {
    pub(crate) fn check(self, count: usize, span: Span) -> Result<()> {
        if count <= self.maximum { Ok(()) } else { Err(self.exceeded(span)) }
    }

    #[cold]
    fn exceeded(self, span: Span) -> Error {
        Error::new(
            ErrorKind::Limit,
            format!("limit exceeded: more than {} {}", self.maximum, self.unit),
            span,
        )
    }
}
