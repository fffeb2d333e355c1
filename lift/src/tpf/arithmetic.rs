//! Arithmetic instructions. Most are one IR operation, and the others are spelled out in a few.

use hlslsmith_ir::{Mask, Op};
use hlslsmith_tpf::{Instruction, Opcode};
use smallvec::SmallVec;

use super::operands::Place;
use super::{Reader, Result, unsupported};
use crate::builder::{Builder, Scalar, Scalars};
use crate::functions::bit_fields::{LOW_FIVE_BITS, extract_signed, extract_unsigned, insert};

const ONE: &[Scalar] = &[Scalar::Constant(1f32.to_bits())];

impl Reader<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Result {
        let opcode = instruction.opcode;
        let mut results: SmallVec<[(Place, Scalars); 2]> = SmallVec::new();
        for (which, destination) in instruction.destinations().iter().enumerate() {
            let place = self.place(destination)?;
            let slots = dot_width(opcode).map_or(place.mask, Mask::first);
            let sources =
                instruction.sources().iter().map(|source| self.source(source, slots, opcode.form().reads));
            let sources: SmallVec<[Scalars; 4]> = sources.collect::<Result<_>>()?;
            let sources: SmallVec<[&[Scalar]; 4]> = sources.iter().map(|source| &source[..]).collect();
            let values = match dot_width(opcode) {
                _ if place.mask.is_empty() => Scalars::new(),
                Some(_) => Scalars::from_elem(dot(&mut self.code, &sources), place.mask.components().count()),
                None => result(&mut self.code, opcode, which, &sources)?,
            };
            results.push((place, self.kept(values)));
        }
        results.into_iter().try_for_each(|(place, values)| self.write(instruction, place, values))
    }
}

fn dot(code: &mut Builder, sources: &[&[Scalar]]) -> Scalar {
    let products = code.compute(Op::FMul, sources);
    code.fold(Op::FAdd, &products)
}

fn dot_width(opcode: Opcode) -> Option<u8> {
    match opcode {
        Opcode::Dp2 => Some(2),
        Opcode::Dp3 => Some(3),
        Opcode::Dp4 => Some(4),
        _ => None,
    }
}

/// The value for destination number `which`.
fn result(code: &mut Builder, opcode: Opcode, which: usize, sources: &[&[Scalar]]) -> Result<Scalars> {
    use Opcode::*;
    if let Some(op) = same_operation(opcode, which) {
        return Ok(code.compute(op, sources));
    }
    Ok(match (opcode, sources) {
        (IMad | UMad | Mad, &[a, b, c]) => {
            let (multiply, add) = if opcode == Mad { (Op::FMul, Op::FAdd) } else { (Op::Mul, Op::Add) };
            let product = code.compute(multiply, &[a, b]);
            code.compute(add, &[&product, c])
        }
        (Rcp, &[a]) => code.compute(Op::FDiv, &[ONE, a]),
        (Rsq, _) => {
            let root = code.compute(Op::Sqrt, sources);
            code.compute(Op::FDiv, &[ONE, &root])
        }
        (SwapC, &[condition, a, b]) if which == 0 => code.compute(Op::Select, &[condition, b, a]),
        (UAddC, &[a, b]) => {
            let room = code.compute(Op::Not, &[a]);
            is_below(code, &room, b)
        }
        (USubB, &[a, b]) => is_below(code, a, b),
        (FirstBitHi, &[a]) => first_bit_from_top(code, a),
        (FirstBitSHi, &[a]) => {
            let sign = code.compute(Op::SShr, &[a, &[Scalar::Constant(31)]]);
            let unlike_sign = code.compute(Op::Xor, &[a, &sign]);
            first_bit_from_top(code, &unlike_sign)
        }
        (F16ToF32, &[a]) => code.half_to_float(a),
        (F32ToF16, &[a]) => code.float_to_half(a),
        (MSad, &[a, b, c]) => (0..a.len()).map(|k| code.masked_differences([a[k], b[k], c[k]])).collect(),
        (UBfe, &[width, offset, value]) => extract_unsigned(code, width, offset, value),
        (IBfe, &[width, offset, value]) => extract_signed(code, width, offset, value),
        (Bfi, &[width, offset, field, base]) => insert(code, width, offset, field, base),
        _ => return unsupported(format!("the instruction {opcode}")),
    })
}

/// The operation that gives destination number `which` from the same sources, if there is one.
fn same_operation(opcode: Opcode, which: usize) -> Option<Op> {
    use Opcode::*;
    Some(match (opcode, which) {
        (Mov, _) => Op::Copy,
        (MovC, _) | (SwapC, 1) => Op::Select,
        (Not, _) => Op::Not,
        (And, _) => Op::And,
        (Or, _) => Op::Or,
        (Xor, _) => Op::Xor,
        (IShl, _) => Op::Shl,
        (UShr, _) => Op::UShr,
        (IShr, _) => Op::SShr,
        (INeg, _) => Op::Neg,
        (IAdd | UAddC, 0) => Op::Add,
        (USubB, 0) => Op::Sub,
        (IMul, 0) => Op::SMulHigh,
        (UMul, 0) => Op::UMulHigh,
        (IMul | UMul, _) => Op::Mul,
        (UDiv, 0) => Op::UDiv,
        (UDiv, _) => Op::URem,
        (UMin, _) => Op::UMin,
        (UMax, _) => Op::UMax,
        (IMin, _) => Op::SMin,
        (IMax, _) => Op::SMax,
        (IEq, _) => Op::Eq,
        (INe, _) => Op::Ne,
        (ULt, _) => Op::ULt,
        (UGe, _) => Op::UGe,
        (ILt, _) => Op::SLt,
        (IGe, _) => Op::SGe,
        (CountBits, _) => Op::CountBits,
        (BfRev, _) => Op::ReverseBits,
        (FirstBitLo, _) => Op::LowestBit,
        (IToF, _) => Op::SToF,
        (UToF, _) => Op::UToF,
        (FToI, _) => Op::FToS,
        (FToU, _) => Op::FToU,
        (Add, _) => Op::FAdd,
        (Mul, _) => Op::FMul,
        (Div, _) => Op::FDiv,
        (Min, _) => Op::FMin,
        (Max, _) => Op::FMax,
        (Eq, _) => Op::FEq,
        (Ne, _) => Op::FNe,
        (Lt, _) => Op::FLt,
        (Ge, _) => Op::FGe,
        (RoundNi, _) => Op::Floor,
        (RoundPi, _) => Op::Ceil,
        (RoundZ, _) => Op::Trunc,
        (RoundNe, _) => Op::Round,
        (Frc, _) => Op::Frac,
        (Sqrt, _) => Op::Sqrt,
        (Exp, _) => Op::Exp2,
        (Log, _) => Op::Log2,
        (SinCos, 0) => Op::Sin,
        (SinCos, _) => Op::Cos,
        _ => return None,
    })
}

/// 1 or 0, as a carry or a borrow is.
fn is_below(code: &mut Builder, a: &[Scalar], b: &[Scalar]) -> Scalars {
    let below = code.compute(Op::ULt, &[a, b]);
    code.compute(Op::And, &[&below, &[Scalar::Constant(1)]])
}

/// All ones if no bit is set.
fn first_bit_from_top(code: &mut Builder, value: &[Scalar]) -> Scalars {
    let from_bottom = code.compute(Op::HighestBit, &[value]);
    let from_top = code.compute(Op::Xor, &[&from_bottom, LOW_FIVE_BITS]);
    code.compute(Op::Select, &[value, &from_top, &from_bottom])
}
