//! The primitive operations at 16 and 64 bits, and the conversions between all widths.
//!
//! Unlike floats of 32 bits, halves and doubles keep their denormals, as Direct3D demands.

use crate::Kind;
use crate::ops::{Binary, Compare, Unary, flushed};

/// How many low bits of a component an operation reads. Its result has zeros above them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    Bits16,
    #[default]
    Bits32,
    Bits64,
}

/// A type of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub kind: Kind,
    pub width: Width,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Unary(Unary, Width),
    /// Shifts take their count modulo the width.
    Binary(Binary, Width),
    /// Gives 1 or 0.
    Compare(Compare, Width),
    /// An integer wraps to a narrower one. A float is truncated and clamped to an integer, and NaN gives 0. All else
    /// is rounded to nearest.
    Convert {
        from: Format,
        to: Format,
    },
}

impl Width {
    pub const ALL: [Self; 3] = [Self::Bits16, Self::Bits32, Self::Bits64];

    pub const fn bits(self) -> u32 {
        16 << self as u32
    }

    pub const fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The bits of a float that are neither its sign nor its exponent.
    pub const fn fraction_bits(self) -> u32 {
        [10, 23, 52][self as usize]
    }

    /// The steps in a unit, and the limit, of the floats whose sums are exact in any order. Between them they leave one
    /// bit to spare.
    pub const fn grid(self) -> (u32, f64) {
        [(8, 128.0), (256, 32768.0), (1 << 20, 2_147_483_648.0)][self as usize]
    }

    pub const fn of(self, kind: Kind) -> Format {
        Format { kind, width: self }
    }

    #[inline(always)]
    pub fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.bits())).cast_signed() >> (64 - self.bits())
    }

    /// The value of a float, as operations see it.
    #[inline(always)]
    pub fn float(self, bits: u64) -> f64 {
        match self {
            Self::Bits16 => {
                let fraction = (bits & 0x3ff) as f64;
                let magnitude = match bits >> 10 & 31 {
                    0 => fraction * power_of_two(-24),
                    31 if fraction == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    exponent => (1024.0 + fraction) * power_of_two(exponent as i32 - 25),
                };
                if bits & self.sign() == 0 { magnitude } else { -magnitude }
            }
            Self::Bits32 => f32::from_bits(flushed(bits as u32)).into(),
            Self::Bits64 => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest float. There is one NaN.
    #[inline(always)]
    pub fn rounded(self, value: f64) -> u64 {
        let value = if value.is_nan() { f64::NAN } else { value };
        match self {
            Self::Bits16 if value.is_nan() => 0x7e00,
            // The usual crate rounds a double twice.
            Self::Bits16 => {
                let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
                let steps = (value.abs() * power_of_two(10 - exponent)).round_ties_even().min(2048.0) as u64;
                ((((exponent + 14) as u64) << 10) + steps).min(0x7c00)
                    | u64::from(value.is_sign_negative()) << 15
            }
            Self::Bits32 => flushed((value as f32).to_bits()).into(),
            Self::Bits64 => value.to_bits(),
        }
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

impl Unary {
    /// The kinds that it converts from and to.
    pub fn conversion(self) -> Option<(Kind, Kind)> {
        match self {
            Self::SToF => Some((Kind::Int, Kind::Float)),
            Self::UToF => Some((Kind::Uint, Kind::Float)),
            Self::FToS => Some((Kind::Float, Kind::Int)),
            Self::FToU => Some((Kind::Float, Kind::Uint)),
            _ => None,
        }
    }
}

impl Operation {
    /// The widths of its operands and of its result.
    #[inline(always)]
    pub fn widths(self) -> (Width, Width) {
        match self {
            Self::Unary(_, width) | Self::Binary(_, width) => (width, width),
            Self::Compare(_, width) => (width, Width::Bits32),
            Self::Convert { from, to } => (from.width, to.width),
        }
    }

    /// One that has a single operand ignores `b`. At 32 bits this is what [`ops`](crate::ops) says, but for the last
    /// bit of a power, a logarithm, a sine or a cosine.
    #[inline(always)]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        let (operands, result) = self.widths();
        let (a, b) = (a & operands.ones(), b & operands.ones());
        result.ones()
            & match self {
                Self::Unary(op, width) => unary(op, width, a),
                Self::Binary(op, width) => binary(op, width, a, b),
                Self::Compare(op, width) => compare(op, width, a, b).into(),
                Self::Convert { from, to } => convert(from, to, a),
            }
    }
}

fn unary(op: Unary, width: Width, a: u64) -> u64 {
    let float = |function: fn(f64) -> f64| width.rounded(function(width.float(a)));
    match op {
        Unary::Not => !a,
        Unary::Neg => a.wrapping_neg(),
        Unary::CountBits => a.count_ones().into(),
        Unary::ReverseBits => a.reverse_bits() >> (64 - width.bits()),
        Unary::HighestBit => a.checked_ilog2().map_or(u64::MAX, u64::from),
        Unary::LowestBit if a == 0 => u64::MAX,
        Unary::LowestBit => a.trailing_zeros().into(),
        Unary::SToF | Unary::UToF | Unary::FToS | Unary::FToU => {
            let (from, to) = op.conversion().expect("it converts");
            convert(width.of(from), width.of(to), a)
        }
        Unary::Floor => float(f64::floor),
        Unary::Ceil => float(f64::ceil),
        Unary::Trunc => float(f64::trunc),
        Unary::Round => float(f64::round_ties_even),
        Unary::Sqrt => float(f64::sqrt),
        Unary::Exp2 => float(f64::exp2),
        Unary::Log2 => float(f64::log2),
        Unary::Sin => float(f64::sin),
        Unary::Cos => float(f64::cos),
    }
}

/// A double has more than twice the digits of the narrower floats, so rounding through it changes no result.
#[inline(always)]
fn binary(op: Binary, width: Width, a: u64, b: u64) -> u64 {
    let (x, y, count) = (width.float(a), width.float(b), b % u64::from(width.bits()));
    match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Sub => a.wrapping_sub(b),
        Binary::Mul => a.wrapping_mul(b),
        Binary::UMulHigh => ((u128::from(a) * u128::from(b)) >> width.bits()) as u64,
        Binary::SMulHigh => {
            ((i128::from(width.signed(a)) * i128::from(width.signed(b))) >> width.bits()) as u64
        }
        Binary::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
        Binary::URem => a.checked_rem(b).unwrap_or(u64::MAX),
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
        Binary::Shl => a << count,
        Binary::UShr => a >> count,
        Binary::SShr => (width.signed(a) >> count).cast_unsigned(),
        Binary::FAdd => width.rounded(x + y),
        Binary::FMul => width.rounded(x * y),
        Binary::FDiv => width.rounded(x / y),
        Binary::FMin => width.rounded(if y < x || x.is_nan() { y } else { x }),
        Binary::FMax => width.rounded(if y > x || x.is_nan() { y } else { x }),
    }
}

#[inline(always)]
fn compare(op: Compare, width: Width, a: u64, b: u64) -> bool {
    match op {
        Compare::Eq => a == b,
        Compare::ULt => a < b,
        Compare::SLt => width.signed(a) < width.signed(b),
        Compare::FEq => width.float(a) == width.float(b),
        Compare::FLt => width.float(a) < width.float(b),
        Compare::FLe => width.float(a) <= width.float(b),
    }
}

#[inline(always)]
fn convert(from: Format, to: Format, a: u64) -> u64 {
    let integer = if from.kind == Kind::Int { i128::from(from.width.signed(a)) } else { a.into() };
    let (float, sign) = (from.width.float(a), i128::from(to.width.sign()));
    match (from.kind, to.kind) {
        (Kind::Float, Kind::Float) => to.width.rounded(float),
        (Kind::Float, Kind::Int) => (float as i128).clamp(-sign, sign - 1) as u64,
        (Kind::Float, Kind::Uint) => (float as u64).min(to.width.ones()),
        // A double would round a long integer once too often.
        (_, Kind::Float) if to.width == Width::Bits32 => (integer as f32).to_bits().into(),
        (_, Kind::Float) => to.width.rounded(integer as f64),
        _ => integer as u64,
    }
}

#[cfg(test)]
mod tests {
    use super::Width::{Bits16, Bits32, Bits64};
    use super::*;

    #[test]
    fn at_32_bits_each_operation_is_the_plain_one() {
        use {Binary::*, Compare::*, Unary::*};
        let floats = [0.5, -2.5, 3.0, 1e-40, 1.5e-38, 3e9, -0.0, f32::MAX, f32::INFINITY].map(f32::to_bits);
        let words = [&floats[..], &[0, 1, 31, 33, 0x1234_5678, u32::MAX - 6]].concat();
        let is_nan = |bits: u32| f32::from_bits(bits).is_nan();
        for (&a, &b) in words.iter().flat_map(|a| words.iter().map(move |b| (a, b))) {
            let at = |operation: Operation| operation.apply(u64::from(a) | 7 << 32, b.into()) as u32;
            for op in [Not, Neg, CountBits, ReverseBits, HighestBit, LowestBit, SToF, UToF, FToS, FToU] {
                assert_eq!(at(Operation::Unary(op, Bits32)), op.apply(a), "{op:?} {a:#x}");
            }
            for op in [Floor, Ceil, Trunc, Round, Sqrt].into_iter().filter(|op| !is_nan(op.apply(a))) {
                assert_eq!(at(Operation::Unary(op, Bits32)), op.apply(a), "{op:?} {a:#x}");
            }
            let integers = [Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, URem, And, Or, Xor, Shl, UShr, SShr];
            let floats = [FAdd, FMul, FDiv, FMin, FMax].into_iter().filter(|op| !is_nan(op.apply(a, b)));
            for op in integers.into_iter().chain(floats) {
                assert_eq!(at(Operation::Binary(op, Bits32)), op.apply(a, b), "{op:?} {a:#x} {b:#x}");
            }
            for op in [Eq, ULt, SLt, FEq, FLt, FLe] {
                assert_eq!(at(Operation::Compare(op, Bits32)) == 1, op.apply(a, b), "{op:?} {a:#x} {b:#x}");
            }
        }
    }

    #[test]
    fn halves_round_to_nearest_and_ties_to_even() {
        assert_eq!(
            [0x3c00, 0xc100, 0x7bff, 1].map(|it| Bits16.float(it)),
            [1.0, -2.5, 65504.0, 1.0 / 16_777_216.0]
        );
        for bits in 0..0x7c00 {
            let (low, high) = (Bits16.float(bits), Bits16.float(bits + 1).min(65536.0));
            let middle = low.midpoint(high);
            let rounded = [low, middle.next_down(), middle, middle.next_up()].map(|it| Bits16.rounded(-it));
            assert_eq!(rounded, [bits, bits, bits + bits % 2, bits + 1].map(|it| it | 0x8000));
        }
        assert_eq!(Bits16.rounded(1e300), 0x7c00);
    }

    #[test]
    fn other_widths_wrap_shift_and_convert_by_their_own_bits() {
        let binary = |op, width, a, b| Operation::Binary(op, width).apply(a, b);
        assert_eq!(binary(Binary::Add, Bits16, 0xffff, 2), 1);
        assert_eq!(binary(Binary::SShr, Bits16, 0x8000, 17), 0xc000);
        assert_eq!(binary(Binary::Shl, Bits64, 3, 96), 3 << 32);
        assert_eq!(binary(Binary::SMulHigh, Bits64, u64::MAX, 2), u64::MAX);
        assert_eq!(binary(Binary::FAdd, Bits64, 1, 2), 3, "denormals stay");
        let convert = |from, to, a| Operation::Convert { from, to }.apply(a, 0);
        assert_eq!(convert(Bits16.of(Kind::Int), Bits64.of(Kind::Uint), 0xfffe), u64::MAX - 1);
        assert_eq!(convert(Bits64.of(Kind::Float), Bits16.of(Kind::Int), (-1e9f64).to_bits()), 0x8000);
        let just_over_a_tie = (1 << 60) + (1 << 36) + 1;
        assert_eq!(convert(Bits64.of(Kind::Uint), Bits32.of(Kind::Float), just_over_a_tie), 0x5d80_0001);
    }
}
