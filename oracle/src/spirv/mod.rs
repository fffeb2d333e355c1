//! Reads SPIR-V into the IR, in four steps.
//!
//! 1. [`binary`] splits the words into instructions.
//! 2. [`module`] and [`types`] sort those into declarations, functions and blocks.
//! 3. [`validate`] checks structure, dominance and types. What it lets through cannot make the last step panic.
//! 4. [`translate`] inlines the entry point's calls and writes its blocks as nested statements.
//!
//! `Invalid` blames a compiler, so it is kept for what SPIR-V or Vulkan certainly forbids. Its messages name the
//! rule in fixed words, because findings are grouped by them. Everything else that stops us is `Unsupported`.

/// Leaves the function with [`ReadError::Invalid`].
macro_rules! invalid {
    ($($message:tt)*) => {
        return Err(crate::ReadError::Invalid(format!($($message)*)))
    };
}

/// Leaves the function with [`ReadError::Unsupported`].
macro_rules! unsupported {
    ($($message:tt)*) => {
        return Err(crate::ReadError::Unsupported(format!($($message)*)))
    };
}

/// A rule of the specification.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            invalid!($($message)*);
        }
    };
}

mod binary;
mod module;
mod operations;
mod translate;
mod types;
mod unused;
mod validate;

use hlslsmith_ir as ir;

use crate::ReadError;

type Result<T = ()> = std::result::Result<T, ReadError>;

/// Validates a SPIR-V module and translates its entry point: the one called `main`, or else the first.
///
/// It reads pixel, vertex and compute shaders on Booleans and 32-bit numbers, with at most one uniform block and
/// one storage or texel buffer. It leaves capabilities, signedness and the order of sections to spirv-val.
pub fn read_spirv(bytes: &[u8]) -> std::result::Result<ir::Module, ReadError> {
    let words = binary::words(bytes)?;
    let mut binary = binary::Binary::decode(&words)?;
    unused::drop_other_widths(&mut binary);
    let module = module::Module::new(&binary)?;
    let structures = validate::validate(&module)?;
    translate::translate(&module, &structures)
}
