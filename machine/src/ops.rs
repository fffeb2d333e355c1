//! The primitive operations, and what each makes of one lane's words. All are total.
//!
//! Every judge computes with these. The prover restates them for z3 and in its rewrites, and its tests hold both to
//! `apply`.
//!
//! Float operations flush denormals, as Direct3D demands and Vulkan allows.

/// The sign bit of an `int` or a `float`.
pub const SIGN: u32 = 1 << 31;

/// A denormal float becomes the zero of its sign.
#[inline(always)]
pub fn flushed(bits: u32) -> u32 {
    if bits & f32::INFINITY.to_bits() == 0 { bits & SIGN } else { bits }
}

/// Which NaN a processor gives depends on the order of operands, which differs between scalar and vector code.
#[inline(always)]
fn with_one_nan(result: f32) -> u32 {
    if result.is_nan() { f32::NAN.to_bits() } else { flushed(result.to_bits()) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Unary {
    Not,
    Neg,
    CountBits,
    ReverseBits,
    HighestBit,
    LowestBit,
    SToF,
    UToF,
    FToS,
    FToU,
    Floor,
    Ceil,
    Trunc,
    Round,
    Sqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    UMulHigh,
    SMulHigh,
    UDiv,
    URem,
    And,
    Or,
    Xor,
    Shl,
    UShr,
    SShr,
    FAdd,
    FMul,
    FDiv,
    FMin,
    FMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Compare {
    Eq,
    ULt,
    SLt,
    FEq,
    FLt,
    FLe,
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, a: u32) -> u32 {
        let x = f32::from_bits(flushed(a));
        match self {
            Self::Not => !a,
            Self::Neg => a.wrapping_neg(),
            Self::CountBits => a.count_ones(),
            Self::ReverseBits => a.reverse_bits(),
            Self::HighestBit => 31u32.wrapping_sub(a.leading_zeros()),
            Self::LowestBit if a == 0 => u32::MAX,
            Self::LowestBit => a.trailing_zeros(),
            Self::SToF => (a as i32 as f32).to_bits(),
            Self::UToF => (a as f32).to_bits(),
            Self::FToS => x as i32 as u32,
            Self::FToU => x as u32,
            Self::Floor => x.floor().to_bits(),
            Self::Ceil => x.ceil().to_bits(),
            Self::Trunc => x.trunc().to_bits(),
            Self::Round => x.round_ties_even().to_bits(),
            Self::Sqrt => x.sqrt().to_bits(),
            Self::Exp2 => flushed(x.exp2().to_bits()),
            Self::Log2 => x.log2().to_bits(),
            Self::Sin => x.sin().to_bits(),
            Self::Cos => x.cos().to_bits(),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        let (x, y) = (f32::from_bits(flushed(a)), f32::from_bits(flushed(b)));
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UMulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            Self::SMulHigh => ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32,
            Self::UDiv => a.checked_div(b).unwrap_or(u32::MAX),
            Self::URem => a.checked_rem(b).unwrap_or(u32::MAX),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.wrapping_shl(b),
            Self::UShr => a.wrapping_shr(b),
            Self::SShr => (a as i32).wrapping_shr(b) as u32,
            Self::FAdd => with_one_nan(x + y),
            Self::FMul => with_one_nan(x * y),
            Self::FDiv => with_one_nan(x / y),
            // Spelled out because `f32::min` may return either zero.
            Self::FMin => (if y < x || x.is_nan() { y } else { x }).to_bits(),
            Self::FMax => (if y > x || x.is_nan() { y } else { x }).to_bits(),
        }
    }
}

impl Compare {
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> bool {
        let (x, y) = (f32::from_bits(flushed(a)), f32::from_bits(flushed(b)));
        match self {
            Self::Eq => a == b,
            Self::ULt => a < b,
            Self::SLt => (a as i32) < b as i32,
            Self::FEq => x == y,
            Self::FLt => x < y,
            Self::FLe => x <= y,
        }
    }
}
