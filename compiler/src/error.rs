//! Why a shader was not compiled.

use hlslsmith_hlsl::{self as hlsl, ErrorKind, Span};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The dialect refuses the shader, it is past a limit, or a back end lacks what it needs.
    #[error("{}", .0.message)]
    Rejected(hlsl::Error),
    /// A stage made a module that breaks the IR's rules, which is a bug in this compiler.
    #[error("invalid IR after {stage}: {message}")]
    Invalid { stage: &'static str, message: String },
}

impl Error {
    pub(crate) fn refusal(message: &str, span: Span) -> Self {
        Self::Rejected(hlsl::Error::new(ErrorKind::Invalid, message, span))
    }

    pub(crate) fn unsupported(feature: &str) -> Self {
        Self::Rejected(hlsl::Error::new(
            ErrorKind::Unsupported,
            format!("unsupported feature: {feature}"),
            Span::default(),
        ))
    }

    pub(crate) fn limit(maximum: usize, unit: &str, span: Span) -> Self {
        Self::Rejected(hlsl::Error::new(
            ErrorKind::Limit,
            format!("limit exceeded: more than {maximum} {unit}"),
            span,
        ))
    }
}
