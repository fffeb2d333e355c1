//! The built-in resource types, and how they are written.

use std::fmt;

use hlslsmith_machine::{Dimension, Shape};

/// A resource type without its element, such as `RWTexture2D`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceKind {
    pub shape: Shape,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    Read,
    ReadWrite,
    /// No two fragments of a draw here share a pixel, so this is like `ReadWrite`.
    Ordered,
    Append,
    Consume,
}

impl Usage {
    const ALL: [Self; 5] = [Self::Read, Self::ReadWrite, Self::Ordered, Self::Append, Self::Consume];

    fn prefix(self) -> &'static str {
        ["", "RW", "RasterizerOrdered", "Append", "Consume"][self as usize]
    }
}

impl ResourceKind {
    pub const RW_STRUCTURED_BUFFER: Self = Self { shape: Shape::Structured, usage: Usage::ReadWrite };

    pub(crate) fn from_spelling(word: &str) -> Option<Self> {
        let texels = |dimension, is_layered| Shape::Texels { dimension, is_layered };
        Usage::ALL.into_iter().find_map(|usage| {
            let shape = match word.strip_prefix(usage.prefix())? {
                "StructuredBuffer" => Shape::Structured,
                _ if matches!(usage, Usage::Append | Usage::Consume) => return None,
                "ByteAddressBuffer" => Shape::Raw,
                "Buffer" => Shape::TYPED_BUFFER,
                "Texture1D" => texels(Dimension::Line, false),
                "Texture1DArray" => texels(Dimension::Line, true),
                "Texture2D" => texels(Dimension::Plane, false),
                "Texture2DArray" => texels(Dimension::Plane, true),
                "Texture3D" => texels(Dimension::Volume, false),
                _ if usage != Usage::Read => return None,
                "TextureCube" => texels(Dimension::Cube, false),
                "TextureCubeArray" => texels(Dimension::Cube, true),
                "ConstantBuffer" => Shape::Constants,
                "SamplerState" | "sampler" => Shape::Sampler { compares: false },
                "SamplerComparisonState" => Shape::Sampler { compares: true },
                _ => return None,
            };
            Some(Self { shape, usage })
        })
    }

    pub fn is_writable(self) -> bool {
        self.usage != Usage::Read
    }

    /// Whether it takes a type in angle brackets.
    pub fn has_element(self) -> bool {
        matches!(self.shape, Shape::Constants | Shape::Structured | Shape::Texels { .. })
    }
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.usage.prefix(), self.shape)
    }
}
