//! The operations. Each works component by component.

use hlslsmith_machine::Width;

macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident $name:literal $arity:literal,)*) => {
        /// Each is total, as in Direct3D, and integers wrap. An instruction's [`Edges`](crate::Edges) may say less.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $variant,)*
        }

        impl Op {
            /// All that an instruction may have at these widths.
            pub fn all(widths: Widths) -> Vec<Self> {
                [$(Self::$variant,)*].into_iter().filter(|op| op.takes(widths)).collect()
            }

            /// Its name in the text form.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn arity(self) -> usize {
                match self {
                    $(Self::$variant => $arity,)*
                }
            }
        }
    };
}

operations! {
    Copy "copy" 1,
    /// `a ? b : c`. The operand that is not selected may be unset. Its edge is where `a` holds.
    Select "select" 3,
    Not "not" 1,
    /// Zero if either operand is zero, even if the other is unset.
    And "and" 2,
    /// All ones if either operand is, even if the other is unset.
    Or "or" 2,
    Xor "xor" 2,
    /// Shifts take the count modulo their width. Their edge is a count from the width up.
    Shl "shl" 2,
    UShr "ushr" 2,
    SShr "sshr" 2,
    Neg "neg" 1,
    Add "add" 2,
    Sub "sub" 2,
    Mul "mul" 2,
    UMulHigh "umulhigh" 2,
    SMulHigh "smulhigh" 2,
    /// All ones for a divisor of zero. That is the edge of every division, as is `INT_MIN` by -1 of the signed.
    UDiv "udiv" 2,
    /// All ones for a divisor of zero.
    URem "urem" 2,
    /// `udiv` of the magnitudes, negated if the signs differ.
    SDiv "sdiv" 2,
    /// `urem` of the magnitudes, negated if the dividend is negative.
    SRem "srem" 2,
    /// The remainder with the divisor's sign.
    SMod "smod" 2,
    /// Its edge is where `a` is the greater, so that it can bound an index.
    UMin "umin" 2,
    UMax "umax" 2,
    SMin "smin" 2,
    SMax "smax" 2,
    Eq "eq" 2,
    Ne "ne" 2,
    ULt "ult" 2,
    UGe "uge" 2,
    SLt "slt" 2,
    SGe "sge" 2,
    CountBits "countbits" 1,
    ReverseBits "reversebits" 1,
    /// The number of the highest set bit, counted from bit 0. All ones if there is none.
    HighestBit "highestbit" 1,
    /// The number of the lowest set bit. All ones if there is none.
    LowestBit "lowestbit" 1,
    SToF "stof" 1,
    UToF "utof" 1,
    /// Truncates and clamps; NaN gives 0. Both are its edge.
    FToS "ftos" 1,
    /// Truncates and clamps; NaN gives 0. Both are its edge.
    FToU "ftou" 1,
    FNeg "fneg" 1,
    FAbs "fabs" 1,
    /// The edge of this, `fmul`, `fdiv` and the comparisons is an operand that is infinite or NaN.
    FAdd "fadd" 2,
    FMul "fmul" 2,
    FDiv "fdiv" 2,
    /// Gives the other operand if one is NaN.
    FMin "fmin" 2,
    /// Gives the other operand if one is NaN.
    FMax "fmax" 2,
    FEq "feq" 2,
    /// The only comparison that is true of a NaN.
    FNe "fne" 2,
    FLt "flt" 2,
    FGe "fge" 2,
    Floor "floor" 1,
    Ceil "ceil" 1,
    Trunc "trunc" 1,
    /// Ties go to even, and are its edge.
    Round "round" 1,
    /// `a - floor(a)`.
    Frac "frac" 1,
    Sqrt "sqrt" 1,
    Exp2 "exp2" 1,
    Log2 "log2" 1,
    Sin "sin" 1,
    Cos "cos" 1,
    /// Drops high bits, or adds zeros.
    UResize "uresize" 1,
    /// Drops high bits, or adds copies of the sign.
    SResize "sresize" 1,
    /// The nearest float of another width.
    FResize "fresize" 1,
    /// 64 bits from 32 of each operand, the low ones first.
    Join "join" 2,
    /// The high 32 of 64 bits.
    High "high" 1,
}

/// The widths that an instruction reads and writes. They differ only where it converts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Widths {
    pub from: Width,
    pub to: Width,
}

impl Widths {
    pub const WORD: Self = Self::of(Width::Bits32);

    pub const fn of(width: Width) -> Self {
        Self { from: width, to: width }
    }
}

impl Op {
    /// Whether an instruction may have it at these widths.
    pub fn takes(self, Widths { from, to }: Widths) -> bool {
        match self {
            Self::Copy | Self::Select => (from, to) == (Width::Bits32, Width::Bits32),
            Self::SToF | Self::UToF | Self::FToS | Self::FToU => true,
            Self::UResize | Self::SResize | Self::FResize => from != to,
            Self::Join => (from, to) == (Width::Bits32, Width::Bits64),
            Self::High => (from, to) == (Width::Bits64, Width::Bits32),
            _ => from == to,
        }
    }
}
