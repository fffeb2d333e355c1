//! Arithmetic instructions. Most are one IR operation, and the others are spelled out in a few.

use hlslsmith_ir::{Mask, Op, Operand};
use hlslsmith_tpf::{Instruction, Opcode};
use smallvec::SmallVec;

use super::builder::{Slots, slot};
use super::operands::Place;
use super::{Reader, Result, unsupported};

impl Reader<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) -> Result {
        let opcode = instruction.opcode;
        let places = instruction.destinations().iter().map(|destination| self.place(destination));
        let places: SmallVec<[Place; 2]> = places.collect::<Result<_>>()?;
        let dot_width = dot_width(opcode);
        let slots =
            dot_width.map_or(places.iter().fold(Mask::NONE, |all, place| all | place.mask), Mask::first);
        let sources =
            instruction.sources().iter().map(|source| self.source(source, slots, opcode.form().reads));
        let sources: SmallVec<[Operand; 4]> = sources.collect::<Result<_>>()?;

        let mut results = [Operand::Unset; 2];
        for (which, place) in places.iter().enumerate() {
            results[which] = match dot_width {
                Some(width) => self.dot(&sources, width),
                None => result(&mut self.code.slots(place.mask), opcode, which, &sources)?,
            };
        }
        places.into_iter().zip(results).try_for_each(|(place, value)| self.write(instruction, place, value))
    }

    fn dot(&mut self, sources: &[Operand], width: u8) -> Operand {
        let products = self.code.slots(Mask::first(width)).op(Op::FMul, sources);
        let mut code = self.code.slots(Mask::X);
        let sum =
            (1..width.into()).fold(products, |sum, next| code.op(Op::FAdd, &[sum, slot(products, next)]));
        slot(sum, 0)
    }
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
fn result(code: &mut Slots<'_>, opcode: Opcode, which: usize, sources: &[Operand]) -> Result<Operand> {
    use Opcode::*;
    if let Some(op) = same_operation(opcode, which) {
        return Ok(code.op(op, sources));
    }
    let one = Operand::splat(1f32.to_bits());
    Ok(match (opcode, sources) {
        (IMad | UMad | Mad, &[a, b, c]) => {
            let (multiply, add) = if opcode == Mad { (Op::FMul, Op::FAdd) } else { (Op::Mul, Op::Add) };
            let product = code.op(multiply, &[a, b]);
            code.op(add, &[product, c])
        }
        (Rcp, &[a]) => code.op(Op::FDiv, &[one, a]),
        (Rsq, _) => {
            let root = code.op(Op::Sqrt, sources);
            code.op(Op::FDiv, &[one, root])
        }
        (SwapC, &[condition, a, b]) if which == 0 => code.op(Op::Select, &[condition, b, a]),
        (UAddC, &[a, b]) => {
            let room = code.op(Op::Not, &[a]);
            is_below(code, room, b)
        }
        (USubB, &[a, b]) => is_below(code, a, b),
        (FirstBitHi, &[a]) => first_bit_from_top(code, a),
        (FirstBitSHi, &[a]) => {
            let sign = code.with(Op::SShr, a, 31);
            let unlike_sign = code.op(Op::Xor, &[a, sign]);
            first_bit_from_top(code, unlike_sign)
        }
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
fn is_below(code: &mut Slots<'_>, a: Operand, b: Operand) -> Operand {
    let below = code.op(Op::ULt, &[a, b]);
    code.with(Op::And, below, 1)
}

/// All ones if no bit is set.
fn first_bit_from_top(code: &mut Slots<'_>, value: Operand) -> Operand {
    let from_bottom = code.op(Op::HighestBit, &[value]);
    let from_top = code.with(Op::Xor, from_bottom, 31);
    code.op(Op::Select, &[value, from_top, from_bottom])
}

/// Bit fields take counts modulo 32. Saying so keeps the shift defined when the IR goes on to Vulkan.
fn shift(code: &mut Slots<'_>, op: Op, value: Operand, count: Operand) -> Operand {
    let count = code.with(Op::And, count, 31);
    code.op(op, &[value, count])
}

fn low_bits(code: &mut Slots<'_>, width: Operand) -> Operand {
    let high_bits = shift(code, Op::Shl, Operand::splat(u32::MAX), width);
    code.op(Op::Not, &[high_bits])
}

fn extract_unsigned(code: &mut Slots<'_>, width: Operand, offset: Operand, value: Operand) -> Operand {
    let (lowered, mask) = (shift(code, Op::UShr, value, offset), low_bits(code, width));
    code.op(Op::And, &[lowered, mask])
}

fn extract_signed(code: &mut Slots<'_>, width: Operand, offset: Operand, value: Operand) -> Operand {
    let (lowered, spare) = (shift(code, Op::SShr, value, offset), code.op(Op::Neg, &[width]));
    let raised = shift(code, Op::Shl, lowered, spare);
    let (field, has_bits) = (shift(code, Op::SShr, raised, spare), code.with(Op::And, width, 31));
    code.op(Op::Select, &[has_bits, field, Operand::splat(0)])
}

fn insert(code: &mut Slots<'_>, width: Operand, offset: Operand, field: Operand, base: Operand) -> Operand {
    let low = low_bits(code, width);
    let (inside, field) = (shift(code, Op::Shl, low, offset), shift(code, Op::Shl, field, offset));
    let outside = code.op(Op::Not, &[inside]);
    let parts = [code.op(Op::And, &[field, inside]), code.op(Op::And, &[base, outside])];
    code.op(Op::Or, &parts)
}
