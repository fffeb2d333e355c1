//! What each operation makes of constants. The judges have their own copy, so that they share no mistake with it.

use hlslsmith_ir::Op;

pub(crate) const TRUE: u32 = u32::MAX;
pub(crate) const SIGN: u32 = 1 << 31;

/// Operands beyond the operation's arity are ignored.
pub(crate) fn evaluate(op: Op, [a, b, c]: [u32; 3]) -> u32 {
    let (i, j) = (a as i32, b as i32);
    let (x, y) = (f32::from_bits(a), f32::from_bits(b));
    let mask = |holds: bool| if holds { TRUE } else { 0 };
    let signed = |magnitude: u32, negative: bool| if negative { magnitude.wrapping_neg() } else { magnitude };
    let of_magnitudes = |op| evaluate(op, [i.unsigned_abs(), j.unsigned_abs(), 0]);
    match op {
        Op::Copy => a,
        Op::Select if a != 0 => b,
        Op::Select => c,
        Op::Not => !a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << (b % 32),
        Op::UShr => a >> (b % 32),
        Op::SShr => (i >> (b % 32)) as u32,
        Op::Neg => a.wrapping_neg(),
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UMulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        Op::SMulHigh => ((i64::from(i) * i64::from(j)) >> 32) as u32,
        Op::UDiv | Op::URem if b == 0 => u32::MAX,
        Op::UDiv => a / b,
        Op::URem => a % b,
        Op::SDiv => signed(of_magnitudes(Op::UDiv), (i < 0) != (j < 0)),
        Op::SRem => signed(of_magnitudes(Op::URem), i < 0),
        Op::SMod => match evaluate(Op::SRem, [a, b, 0]) {
            remainder if remainder != 0 && (remainder ^ b) & SIGN != 0 => remainder.wrapping_add(b),
            remainder => remainder,
        },
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => i.min(j) as u32,
        Op::SMax => i.max(j) as u32,
        Op::Eq => mask(a == b),
        Op::Ne => mask(a != b),
        Op::ULt => mask(a < b),
        Op::UGe => mask(a >= b),
        Op::SLt => mask(i < j),
        Op::SGe => mask(i >= j),
        Op::CountBits => a.count_ones(),
        Op::ReverseBits => a.reverse_bits(),
        Op::HighestBit => a.checked_ilog2().unwrap_or(u32::MAX),
        Op::LowestBit => (a & a.wrapping_neg()).checked_ilog2().unwrap_or(u32::MAX),
        Op::SToF => (i as f32).to_bits(),
        Op::UToF => (a as f32).to_bits(),
        Op::FToS => x as i32 as u32,
        Op::FToU => x as u32,
        Op::FNeg => a ^ SIGN,
        Op::FAbs => a & !SIGN,
        Op::FAdd => (x + y).to_bits(),
        Op::FMul => (x * y).to_bits(),
        Op::FDiv => (x / y).to_bits(),
        Op::FMin if x.is_nan() || y < x => b,
        Op::FMax if x.is_nan() || y > x => b,
        Op::FMin | Op::FMax => a,
        Op::FEq => mask(x == y),
        Op::FNe => mask(x != y),
        Op::FLt => mask(x < y),
        Op::FGe => mask(x >= y),
        Op::Floor => x.floor().to_bits(),
        Op::Ceil => x.ceil().to_bits(),
        Op::Trunc => x.trunc().to_bits(),
        Op::Round => x.round_ties_even().to_bits(),
        Op::Frac => (x - x.floor()).to_bits(),
        Op::Sqrt => x.sqrt().to_bits(),
        Op::Exp2 => x.exp2().to_bits(),
        Op::Log2 => x.log2().to_bits(),
        Op::Sin => x.sin().to_bits(),
        Op::Cos => x.cos().to_bits(),
        Op::UResize | Op::SResize | Op::FResize | Op::Join | Op::High => unreachable!("it is not of 32 bits"),
    }
}
