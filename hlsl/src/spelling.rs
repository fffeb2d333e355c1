//! How operators, modifiers and scalar types are written. The parser and the printer both read these tables.

use crate::syntax::{BinaryOp, Modifier, Step, UnaryOp};
use crate::{Major, Scalar};

/// Defines `spelling` and its inverse from one list.
macro_rules! spellings {
    ($type:ident { $($variant:ident $text:literal),* $(,)? }) => {
        impl $type {
            pub fn spelling(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }

            pub(crate) fn from_spelling(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

spellings!(Scalar {
    Bool "bool", Int "int", Uint "uint", Half "half", Float "float", Double "double",
    Int16 "int16_t", Uint16 "uint16_t", Float16 "float16_t", Int64 "int64_t", Uint64 "uint64_t",
    Min12Int "min12int", Min16Int "min16int", Min16Uint "min16uint", Min10Float "min10float", Min16Float "min16float",
});

spellings!(Major { Row "row_major", Column "column_major" });

spellings!(UnaryOp { Plus "+", Negate "-", Not "!", Complement "~" });

spellings!(BinaryOp {
    Add "+", Subtract "-", Multiply "*", Divide "/", Remainder "%",
    ShiftLeft "<<", ShiftRight ">>", BitAnd "&", BitOr "|", BitXor "^",
    Less "<", LessEqual "<=", Greater ">", GreaterEqual ">=", Equal "==", NotEqual "!=",
    And "&&", Or "||",
});

spellings!(Modifier {
    Typedef "typedef", Static "static", Const "const", Uniform "uniform", Extern "extern",
    Volatile "volatile", Precise "precise", GloballyCoherent "globallycoherent", Inline "inline", Export "export",
    GroupShared "groupshared", In "in", Out "out", InOut "inout",
    Linear "linear", Centroid "centroid", NoInterpolation "nointerpolation", NoPerspective "noperspective",
    RowMajor "row_major", ColumnMajor "column_major",
});

impl Step {
    pub fn spelling(self) -> &'static str {
        if self.operator() == BinaryOp::Add { "++" } else { "--" }
    }
}

impl BinaryOp {
    /// From 1 for `||` to 10 for `*`.
    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::BitOr => 3,
            Self::BitXor => 4,
            Self::BitAnd => 5,
            Self::Equal | Self::NotEqual => 6,
            Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual => 7,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Add | Self::Subtract => 9,
            Self::Multiply | Self::Divide | Self::Remainder => 10,
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(
            self,
            Self::Less | Self::LessEqual | Self::Greater | Self::GreaterEqual | Self::Equal | Self::NotEqual
        )
    }

    pub(crate) fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Takes only integers.
    pub(crate) fn is_bitwise(self) -> bool {
        self.is_shift() || matches!(self, Self::BitAnd | Self::BitOr | Self::BitXor)
    }
}
