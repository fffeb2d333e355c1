//! Reads the very bytes that a compiler emitted into the IR.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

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

mod builder;
mod dxil;
mod flow;
mod functions;
mod spirv;
mod team;
mod tidy;
mod tpf;
mod widths;

pub use dxil::read_dxil;
pub use spirv::read_spirv;
pub use tpf::read_tpf;

type Result<T = ()> = std::result::Result<T, ReadError>;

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
