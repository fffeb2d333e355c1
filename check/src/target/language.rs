//! What passes from one step to the next.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Language {
    Hlsl,
    Glsl,
    Wgsl,
    #[serde(untagged)]
    Code(Format),
}

/// What a step wrote for the next one to read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Text {
    /// The name of that step.
    pub writer: String,
    /// As in [`Target::commands`](crate::Target::commands).
    pub file: String,
    pub text: String,
}

impl Language {
    pub(crate) const TEXTS: [Self; 3] = [Self::Hlsl, Self::Glsl, Self::Wgsl];

    pub(crate) fn is_text(self) -> bool {
        !matches!(self, Self::Code(_))
    }

    /// Whether a step that reads this can be given code in `format`. Direct3D's formats share a container.
    pub(crate) fn takes(self, format: Format) -> bool {
        matches!(self, Self::Code(own) if (own == Format::Spirv) == (format == Format::Spirv))
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Hlsl => "hlsl",
            Self::Glsl => "glsl",
            Self::Wgsl => "wgsl",
            Self::Code(format) => format.extension(),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(format) => format.fmt(f),
            text => f.write_str(&text.extension().to_uppercase()),
        }
    }
}
