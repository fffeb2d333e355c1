//! Why a shader was not accepted, and where.

use crate::Span;

/// [`Sources::render`](crate::Sources::render) shows it with its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The shader is wrong.
    Invalid,
    /// The shader may be right, but uses a feature that is not implemented.
    Unsupported,
    /// The shader may be right, but is past one of the [`limits`](crate::limits).
    Limit,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>, span: Span) -> Self {
        Self { kind, message: message.into(), span }
    }
}

#[cold]
pub(crate) fn invalid<T>(message: impl Into<String>, span: Span) -> Result<T> {
    Err(Error::new(ErrorKind::Invalid, message, span))
}

#[cold]
pub(crate) fn unsupported<T>(feature: &str, span: Span) -> Result<T> {
    Err(Error::new(ErrorKind::Unsupported, format!("unsupported feature: {feature}"), span))
}
