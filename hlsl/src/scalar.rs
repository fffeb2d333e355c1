//! The types of single components.

use hlslsmith_machine::{Format, Kind, Width};

/// Ordered by rank: see [`common`](Self::common). `Half` is stored as a `float`, and `Float16` is what `half` means
/// with `-enable-16bit-types`. The minimum-precision types are stored in 32 bits, of which a device may drop some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Bool,
    Min12Int,
    Min16Int,
    Min16Uint,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    Min10Float,
    Min16Float,
    Float16,
    Half,
    Float,
    Double,
}

impl Scalar {
    #[inline]
    pub fn is_float(self) -> bool {
        self >= Self::Min10Float
    }

    /// Whether it is an integer with a sign.
    #[inline]
    pub fn is_signed(self) -> bool {
        self.kind() == Kind::Int
    }

    /// Whether it has 32 bits on every device. The others are called *sized*.
    #[inline]
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Bool | Self::Int | Self::Uint | Self::Half | Self::Float)
    }

    #[inline]
    pub fn is_minimum(self) -> bool {
        matches!(
            self,
            Self::Min12Int | Self::Min16Int | Self::Min16Uint | Self::Min10Float | Self::Min16Float
        )
    }

    /// What it is outside the shader.
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Bool | Self::Min16Uint | Self::Uint16 | Self::Uint | Self::Uint64 => Kind::Uint,
            Self::Min12Int | Self::Min16Int | Self::Int16 | Self::Int | Self::Int64 => Kind::Int,
            Self::Min10Float | Self::Min16Float | Self::Float16 | Self::Half | Self::Float | Self::Double => {
                Kind::Float
            }
        }
    }

    #[inline]
    pub fn width(self) -> Width {
        match self {
            Self::Int16 | Self::Uint16 | Self::Float16 => Width::Bits16,
            Self::Int64 | Self::Uint64 | Self::Double => Width::Bits64,
            _ => Width::Bits32,
        }
    }

    pub fn format(self) -> Format {
        self.width().of(self.kind())
    }

    /// In a buffer.
    pub fn bytes(self) -> usize {
        self.width().bits() as usize / 8
    }

    /// The bits of a 1.
    pub fn one(self) -> u64 {
        if self.is_float() { self.width().rounded(1.0) } else { 1 }
    }

    /// The type in which arithmetic on it is done. Unlike in C, short integers stay short.
    pub fn promoted(self) -> Self {
        if self == Self::Bool { Self::Int } else { self }
    }

    /// The greater of two. Unlike in C, an unsigned integer makes even a longer one unsigned.
    pub fn common(self, other: Self) -> Self {
        let lesser = self.min(other);
        match self.max(other) {
            Self::Int16 if lesser == Self::Min16Uint => Self::Uint16,
            Self::Int if lesser != Self::Bool && !lesser.is_signed() => Self::Uint,
            Self::Int64 if lesser != Self::Bool && !lesser.is_signed() => Self::Uint64,
            greater => greater,
        }
    }

    /// What its name means with `-enable-16bit-types`.
    pub(crate) fn shortened(self) -> Self {
        match self {
            Self::Min12Int | Self::Min16Int => Self::Int16,
            Self::Min16Uint => Self::Uint16,
            Self::Min10Float | Self::Min16Float | Self::Half => Self::Float16,
            other => other,
        }
    }
}

impl From<Kind> for Scalar {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Uint => Self::Uint,
            Kind::Int => Self::Int,
            Kind::Float => Self::Float,
        }
    }
}
