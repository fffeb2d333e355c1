//! Doubles, the only numbers of another width that model 5 has.
//!
//! A register or an array that may hold one gets a *twin* for the high words, so that all else works slot by slot. Until
//! registers are allocated, so does an instruction on doubles: it has two sources for each double, and gives one word of
//! its result. [`expand`] then moves the words side by side, as TPF wants them.

use hlslsmith_ir::{
    self as ir, ArrayId, Dest, Mask, Memory, Module, Op, Register, Stmt, Widths, walk_bodies_mut,
};
use hlslsmith_machine::Width::{Bits16, Bits32, Bits64};
use hlslsmith_tpf::{Data, File, Instruction, Opcode, Operand};

use super::operands::{destination, selected, swizzled, whole};
use super::select::Selector;
use crate::Error;
use crate::arithmetic::SIGN;
use crate::longs::{Longs, compares};

pub(super) const SHORTS: &str = "16-bit types in shader model 5";

/// In the controls of an instruction that is not yet expanded: it gives the high word.
const HIGH: u32 = 1;

/// By register and by array.
pub(super) struct Twins {
    registers: Vec<Option<Register>>,
    arrays: Vec<Option<ArrayId>>,
}

impl Twins {
    /// Makes them, and has each statement that only moves bits move their high words too.
    pub(super) fn add(module: &mut Module, body: &mut Vec<Stmt>) -> Self {
        let Longs { registers, arrays } = Longs::find(module, body);
        let registers = registers
            .iter()
            .zip(0..)
            .map(|(is_long, own)| is_long.then(|| module.add_register(module.width(Register(own)))));
        let registers: Vec<_> = registers.collect();
        let arrays = arrays
            .iter()
            .enumerate()
            .map(|(own, is_long)| is_long.then(|| module.add_array(module.arrays[own])));
        let twins = Self { registers, arrays: arrays.collect() };
        if twins.registers.iter().any(Option::is_some) {
            walk_bodies_mut(body, &mut |list| {
                *list = list.drain(..).flat_map(|stmt| twins.split(stmt)).flatten().collect()
            });
        }
        twins
    }

    fn dest(&self, dest: Dest) -> Option<Dest> {
        Some(Dest { register: self.registers[dest.register.0 as usize]?, ..dest })
    }

    fn high(&self, operand: ir::Operand) -> ir::Operand {
        let ir::Operand::Register(register, swizzle) = operand else { return ir::Operand::splat(0) };
        self.registers[register.0 as usize]
            .map_or(ir::Operand::splat(0), |twin| ir::Operand::Register(twin, swizzle))
    }

    /// The high words come first, since choosing them may take a low one that is about to change.
    fn split(&self, stmt: Stmt) -> [Option<Stmt>; 2] {
        let twin = stmt.dest().and_then(|dest| self.dest(dest));
        let to_twin = |op, operands: &[ir::Operand]| twin.map(|twin| Stmt::compute(op, twin, operands));
        let (high, low) = match stmt {
            Stmt::Compute { op, dest, args: [a, b, c], widths, .. } => match (op, widths.from, widths.to) {
                (Op::Copy, ..) => {
                    (to_twin(op, &[if a == ir::Operand::Unset { a } else { self.high(a) }]), stmt)
                }
                (Op::Select, ..) => (to_twin(op, &[a, self.high(b), self.high(c)]), stmt),
                (Op::Join, ..) => (to_twin(Op::Copy, &[b]), Stmt::copy(dest, a)),
                (Op::FNeg, Bits64, _) => {
                    (to_twin(Op::Xor, &[self.high(a), ir::Operand::splat(SIGN)]), Stmt::copy(dest, a))
                }
                (Op::FAbs, Bits64, _) => {
                    (to_twin(Op::And, &[self.high(a), ir::Operand::splat(!SIGN)]), Stmt::copy(dest, a))
                }
                (_, _, Bits64) if !compares(op) => (None, stmt),
                (Op::UResize, Bits64, Bits32) => {
                    return [Some(Stmt::copy(dest, a)), to_twin(Op::Copy, &[ir::Operand::splat(0)])];
                }
                (Op::High, ..) => {
                    return [
                        Some(Stmt::copy(dest, self.high(a))),
                        to_twin(Op::Copy, &[ir::Operand::splat(0)]),
                    ];
                }
                _ => return [Some(stmt), to_twin(Op::Copy, &[ir::Operand::splat(0)])],
            },
            Stmt::Load { memory: Memory::Array(array), row, swizzle, .. }
                if self.arrays[array.0 as usize].is_some() =>
            {
                let load = |(dest, array)| Stmt::Load { dest, memory: Memory::Array(array), row, swizzle };
                (twin.zip(self.arrays[array.0 as usize]).map(load), stmt)
            }
            Stmt::Store { memory: Memory::Array(array), row, mask, value } => {
                let store =
                    |array| Stmt::Store { memory: Memory::Array(array), row, mask, value: self.high(value) };
                (self.arrays[array.0 as usize].map(store), stmt)
            }
            _ => (to_twin(Op::Copy, &[ir::Operand::splat(0)]), stmt),
        };
        [high, Some(low)]
    }
}

fn opcode(op: Op, Widths { from, to }: Widths) -> Result<Opcode, Error> {
    use Opcode::*;
    Ok(match (op, from, to) {
        (_, Bits16, _) | (_, _, Bits16) => return Err(Error::unsupported(SHORTS)),
        (Op::FAdd, ..) => DAdd,
        (Op::FMul, ..) => DMul,
        (Op::FDiv, ..) => DDiv,
        (Op::FMin, ..) => DMin,
        (Op::FMax, ..) => DMax,
        (Op::FEq, ..) => DEq,
        (Op::FNe, ..) => DNe,
        (Op::FLt, ..) => DLt,
        (Op::FGe, ..) => DGe,
        (Op::FResize, Bits32, _) => FToD,
        (Op::FResize, ..) => DToF,
        (Op::SToF, Bits32, _) => IToD,
        (Op::UToF, Bits32, _) => UToD,
        (Op::FToS, _, Bits32) => DToI,
        (Op::FToU, _, Bits32) => DToU,
        (Op::Trunc, ..) => return Err(Error::unsupported("the remainder of doubles in shader model 5")),
        _ => return Err(Error::unsupported("64-bit integers in shader model 5")),
    })
}

impl Selector<'_> {
    /// An operation that is not of 32 bits.
    pub(super) fn compute_at(
        &mut self,
        op: Op,
        widths: Widths,
        dest: Dest,
        args: &[ir::Operand],
    ) -> Result<(), Error> {
        let (opcode, twins) = (opcode(op, widths)?, self.twins);
        let words = args[..op.arity()]
            .iter()
            .flat_map(|&arg| [Some(arg), (widths.from == Bits64).then(|| twins.high(arg))]);
        let sources: Vec<_> = words.flatten().map(|word| self.source(word)).collect();
        let giving = |target| {
            Instruction::new(
                opcode,
                std::iter::once(target).chain(sources.iter().cloned()).collect::<Vec<_>>(),
            )
        };
        let high = twins
            .dest(dest)
            .filter(|_| opcode.form().writes == Data::Double)
            .map(|twin| (twin, self.fresh(dest.mask)));
        high.iter().for_each(|(_, word)| self.push(giving(word.clone()).with_controls(HIGH)));
        self.push(giving(self.destination(dest)));
        high.iter().for_each(|(twin, word)| self.emit(Opcode::Mov, [self.destination(*twin), whole(word)]));
        Ok(())
    }
}

fn is_on_doubles(instruction: &Instruction) -> bool {
    let form = instruction.opcode.form();
    form.reads == Data::Double || form.writes == Data::Double
}

/// Spells out the instructions on doubles with the help of two more registers from `first` up, and says if there are any.
pub(super) fn expand(code: &mut Vec<Instruction>, first: u32) -> bool {
    if !code.iter().any(is_on_doubles) {
        return false;
    }
    let part = |number, mask| destination(File::Temp, &[number], mask);
    let (operands, results) = (whole(&part(first, Mask::X)), whole(&part(first + 1, Mask::X)));
    for instruction in std::mem::take(code) {
        if !is_on_doubles(&instruction) {
            code.push(instruction);
            continue;
        }
        let (target, form) = (&instruction.operands[0], instruction.opcode.form());
        let mut push = |opcode, operands: &[Operand]| code.push(Instruction::new(opcode, operands));
        for slot in Mask(target.components.mask()).components() {
            for (word, source) in instruction.sources().iter().enumerate() {
                push(Opcode::Mov, &[part(first, Mask::only(word)), selected(source.clone(), slot)]);
            }
            let picks = if form.reads == Data::Double { [[0, 1, 0, 1], [2, 3, 2, 3]] } else { [[0; 4]; 2] };
            let sources = picks[..form.sources].iter().map(|&picks| swizzled(operands.clone(), picks));
            let result = part(first, Mask::first(if form.writes == Data::Double { 2 } else { 1 }));
            push(instruction.opcode, &std::iter::once(result).chain(sources).collect::<Vec<_>>());
            push(
                Opcode::Mov,
                &[
                    part(first + 1, Mask::only(slot)),
                    selected(operands.clone(), (instruction.controls == HIGH).into()),
                ],
            );
        }
        let only = Some(Mask(target.components.mask())).filter(|mask| mask.0.is_power_of_two());
        let value = only.map_or(results.clone(), |mask| selected(results.clone(), mask.0.ilog2() as usize));
        push(Opcode::Mov, &[target.clone(), value]);
    }
    true
}
