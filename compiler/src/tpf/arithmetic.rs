//! Instruction selection for operations. TPF has no subtraction and no signed division.

use hlslsmith_ir::{Mask, Op};
use hlslsmith_tpf::{Data, File, Opcode, Operand};

use super::operands::{negated, whole};
use super::select::Selector;

impl Selector<'_> {
    pub(super) fn compute(&mut self, op: Op, target: Operand, sources: [Operand; 3]) {
        use Opcode::*;
        let (mask, null) = (Mask(target.components.mask()), Operand::null);
        if let Some(opcode) = same_instruction(op) {
            let operands = std::iter::once(target).chain(sources.into_iter().take(op.arity()));
            return self.emit(opcode, operands.collect::<Vec<_>>());
        }
        let [a, b, _] = sources;
        match op {
            Op::Sub => self.emit(IAdd, [target, a, minus(b, Data::Integer)]),
            Op::Mul => self.emit(IMul, [null(), target, a, b]),
            Op::SMulHigh => self.emit(IMul, [target, null(), a, b]),
            Op::UMulHigh => self.emit(UMul, [target, null(), a, b]),
            Op::UDiv => self.emit(UDiv, [target, null(), a, b]),
            Op::URem => self.emit(UDiv, [null(), target, a, b]),
            Op::Sin => self.emit(SinCos, [target, null(), a]),
            Op::Cos => self.emit(SinCos, [null(), target, a]),
            Op::FNeg => self.emit(Mov, [target, minus(a, Data::Float)]),
            Op::FAbs if a.file == File::Immediate => {
                self.emit(Mov, [target, changed(a, |word| word << 1 >> 1)])
            }
            Op::FAbs => self.emit(Mov, [target, Operand { absolute: true, ..a }]),
            Op::SDiv => {
                let signs = self.value(Xor, mask, [a.clone(), b.clone()]);
                self.divide_magnitudes(Op::UDiv, target, [a, b], signs);
            }
            Op::SRem => self.divide_magnitudes(Op::URem, target, [a.clone(), b], a),
            Op::SMod => {
                let remainder = self.operation(Op::SRem, mask, a, b.clone());
                let signs = self.value(Xor, mask, [remainder.clone(), b.clone()]);
                let differ = self.value(ILt, mask, [signs, splat(0)]);
                let moved = self.value(IAdd, mask, [remainder.clone(), b]);
                let unless_zero = self.value(MovC, mask, [differ, moved, remainder.clone()]);
                self.emit(MovC, [target, remainder, unless_zero, splat(0)]);
            }
            Op::HighestBit => {
                let from_top = self.value(FirstBitHi, mask, [a.clone()]);
                let from_bottom = self.value(IAdd, mask, [negated(from_top), splat(31)]);
                self.emit(MovC, [target, a, from_bottom, splat(u32::MAX)]);
            }
            _ => unreachable!("{op:?} is one instruction"),
        }
    }

    /// The result is negated if `sign` is negative.
    fn divide_magnitudes(&mut self, op: Op, target: Operand, operands: [Operand; 2], sign: Operand) {
        let mask = Mask(target.components.mask());
        let [a, b] = operands.map(|operand| match operand.file {
            File::Immediate => changed(operand, |word| (word as i32).unsigned_abs()),
            _ => self.value(Opcode::IMax, mask, [operand.clone(), negated(operand)]),
        });
        let magnitude = self.operation(op, mask, a, b);
        let negative = self.value(Opcode::INeg, mask, [magnitude.clone()]);
        let is_negative = self.value(Opcode::ILt, mask, [sign, splat(0)]);
        self.emit(Opcode::MovC, [target, is_negative, negative, magnitude]);
    }

    fn value<const N: usize>(&mut self, opcode: Opcode, mask: Mask, sources: [Operand; N]) -> Operand {
        let target = self.fresh(mask);
        let value = whole(&target);
        self.emit(opcode, std::iter::once(target).chain(sources).collect::<Vec<_>>());
        value
    }

    fn operation(&mut self, op: Op, mask: Mask, a: Operand, b: Operand) -> Operand {
        let target = self.fresh(mask);
        let value = whole(&target);
        self.compute(op, target, [a, b, Operand::null()]);
        value
    }
}

fn splat(word: u32) -> Operand {
    Operand::vector([word; 4])
}

fn changed(mut immediate: Operand, change: impl Fn(u32) -> u32) -> Operand {
    immediate.values.iter_mut().for_each(|word| *word = change(*word));
    immediate
}

/// Real compilers never put a modifier on an immediate.
fn minus(source: Operand, data: Data) -> Operand {
    match (source.file, data) {
        (File::Immediate, Data::Integer) => changed(source, u32::wrapping_neg),
        (File::Immediate, _) => changed(source, |word| word ^ 1 << 31),
        _ => negated(source),
    }
}

/// The instruction with one destination that does `op` to the same sources, if there is one.
fn same_instruction(op: Op) -> Option<Opcode> {
    use Opcode::*;
    Some(match op {
        Op::Copy => Mov,
        Op::Select => MovC,
        Op::Not => Not,
        Op::And => And,
        Op::Or => Or,
        Op::Xor => Xor,
        Op::Shl => IShl,
        Op::UShr => UShr,
        Op::SShr => IShr,
        Op::Neg => INeg,
        Op::Add => IAdd,
        Op::UMin => UMin,
        Op::UMax => UMax,
        Op::SMin => IMin,
        Op::SMax => IMax,
        Op::Eq => IEq,
        Op::Ne => INe,
        Op::ULt => ULt,
        Op::UGe => UGe,
        Op::SLt => ILt,
        Op::SGe => IGe,
        Op::CountBits => CountBits,
        Op::ReverseBits => BfRev,
        Op::LowestBit => FirstBitLo,
        Op::SToF => IToF,
        Op::UToF => UToF,
        Op::FToS => FToI,
        Op::FToU => FToU,
        Op::FAdd => Add,
        Op::FMul => Mul,
        Op::FDiv => Div,
        Op::FMin => Min,
        Op::FMax => Max,
        Op::FEq => Eq,
        Op::FNe => Ne,
        Op::FLt => Lt,
        Op::FGe => Ge,
        Op::Floor => RoundNi,
        Op::Ceil => RoundPi,
        Op::Trunc => RoundZ,
        Op::Round => RoundNe,
        Op::Frac => Frc,
        Op::Sqrt => Sqrt,
        Op::Exp2 => Exp,
        Op::Log2 => Log,
        _ => return None,
    })
}
