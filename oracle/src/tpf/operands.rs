//! Reading sources and writing destinations, with their indices and modifiers.

use hlslsmith_ir::{ArrayId, Dest, Mask, Memory, Op, Operand, Register, Stmt, Swizzle};
use hlslsmith_tpf::{self as tpf, Components, Data, File, Index, Instruction};

use super::builder::slot;
use super::declarations::immediate_row;
use super::interface::register_number;
use super::modifiers::may_saturate;
use super::{Reader, Result, invalid, unsupported};

/// A destination whose index has been read.
#[derive(Clone, Copy)]
pub(super) struct Place {
    storage: Storage,
    /// Empty if the result is not wanted.
    pub(super) mask: Mask,
}

#[derive(Clone, Copy)]
enum Storage {
    Nowhere,
    Register(Register),
    Output(u32),
    Row(ArrayId, Operand),
}

impl Reader<'_> {
    /// A source's value, in `slots` at least.
    pub(super) fn source(&mut self, operand: &tpf::Operand, slots: Mask, data: Data) -> Result<Operand> {
        let mut value = self.unmodified(operand, slots)?;
        let mut code = self.code.slots(slots);
        if operand.absolute {
            value = code.op(Op::FAbs, &[value]);
        }
        if operand.negate {
            value = code.op(if data == Data::Integer { Op::Neg } else { Op::FNeg }, &[value]);
        }
        Ok(value)
    }

    /// A condition, selector or address, in every slot.
    pub(super) fn scalar(&mut self, operand: &tpf::Operand) -> Result<Operand> {
        Ok(slot(self.source(operand, Mask::X, Data::Integer)?, 0))
    }

    fn unmodified(&mut self, operand: &tpf::Operand, slots: Mask) -> Result<Operand> {
        let swizzle = swizzle(operand)?;
        match (operand.file, &operand.indices[..]) {
            (File::Immediate, _) => {
                Ok(Operand::Constant(std::array::from_fn(|slot| operand.values[slot % operand.values.len()])))
            }
            (File::Temp, _) => Ok(Operand::Register(self.temp(operand)?, swizzle)),
            (
                File::Input
                | File::ThreadId
                | File::ThreadIdInGroup
                | File::GroupId
                | File::ThreadIndexInGroup,
                _,
            ) => {
                let input = self.declared.inputs.get(&(operand.file, register_number(operand)?));
                Ok(Operand::Register(*input.ok_or_else(|| undeclared(operand))?, swizzle))
            }
            (File::IndexableTemp, _) => {
                let (array, row) = self.indexable_temp(operand, swizzle.reads(slots))?;
                Ok(self.code.slots(slots).load(Memory::Array(array), row, swizzle))
            }
            (File::ConstantBuffer, _) => match self.constant_row(operand)? {
                // Past the declared size, a device may give anything.
                Operand::Constant([row, ..]) if row >= self.code.module.constant_rows => Ok(Operand::Unset),
                row => Ok(self.code.slots(slots).load(Memory::Constants, row, swizzle)),
            },
            (File::ImmediateConstantBuffer, [index]) => {
                let (words, array) = self.declared.immediates.ok_or_else(|| undeclared(operand))?;
                match self.index(index)? {
                    Operand::Constant([row, ..]) => Ok(immediate_row(words, row).swizzled(swizzle)),
                    row => {
                        let row = self.code.slots(Mask::X).with(Op::UMin, row, words.len() as u32 / 4);
                        Ok(self.code.slots(slots).load(Memory::Array(array), row, swizzle))
                    }
                }
            }
            (File::Output | File::Null | File::ImmediateConstantBuffer, _) => {
                invalid(format!("{operand} cannot be read"))
            }
            _ => unsupported(format!("the source {operand}")),
        }
    }

    pub(super) fn place(&mut self, operand: &tpf::Operand) -> Result<Place> {
        let mask = match (operand.file, operand.components) {
            (File::Null, _) => return Ok(Place { storage: Storage::Nowhere, mask: Mask::NONE }),
            (_, Components::Mask(_) | Components::One) => Mask(operand.components.mask()),
            _ => return invalid(format!("the destination {operand} has no write mask")),
        };
        match operand.file {
            File::Temp => Ok(Place { storage: Storage::Register(self.temp(operand)?), mask }),
            File::IndexableTemp => {
                let (array, row) = self.indexable_temp(operand, mask)?;
                Ok(Place { storage: Storage::Row(array, row), mask })
            }
            File::Output => {
                let number = register_number(operand)?;
                let &declared = self.declared.outputs.get(&number).ok_or_else(|| undeclared(operand))?;
                Ok(Place { storage: Storage::Output(number), mask: mask & declared })
            }
            File::Input | File::Immediate | File::ConstantBuffer | File::ImmediateConstantBuffer => {
                invalid(format!("{operand} cannot be written"))
            }
            _ => unsupported(format!("the destination {operand}")),
        }
    }

    /// Writes one result of `instruction`.
    pub(super) fn write(&mut self, instruction: &Instruction, place: Place, mut value: Operand) -> Result {
        let Place { storage, mask } = place;
        if instruction.saturates() {
            if !may_saturate(instruction.opcode) {
                return invalid("a result is saturated that cannot be");
            }
            let mut code = self.code.slots(mask);
            let positive = code.op(Op::FMax, &[Operand::splat(0), value]);
            value = code.with(Op::FMin, positive, 1f32.to_bits());
        }
        match storage {
            Storage::Register(register) if !mask.is_empty() => {
                self.code.finish(Dest { register, mask }, value)
            }
            Storage::Output(number) => self.write_output(number, mask, value),
            Storage::Row(array, row) if !mask.is_empty() => {
                self.code.body.push(Stmt::Store { memory: Memory::Array(array), row, mask, value });
            }
            _ => {}
        }
        Ok(())
    }

    fn temp(&self, operand: &tpf::Operand) -> Result<Register> {
        let temp = match &operand.indices[..] {
            [Index { offset, relative: None }] => self.declared.temps.get(*offset as usize),
            _ => None,
        };
        temp.copied().ok_or_else(|| undeclared(operand))
    }

    fn indexable_temp(&mut self, operand: &tpf::Operand, components: Mask) -> Result<(ArrayId, Operand)> {
        let [Index { offset: number, relative: None }, row] = &operand.indices[..] else {
            return Err(undeclared(operand));
        };
        let array = *self.declared.indexable_temps.get(number).ok_or_else(|| undeclared(operand))?;
        if components.0 >> self.code.module.arrays[array.0 as usize].width != 0 {
            return invalid(format!("x{number} is declared with fewer components"));
        }
        Ok((array, self.index(row)?))
    }

    fn constant_row(&mut self, operand: &tpf::Operand) -> Result<Operand> {
        let ((false, [id, row]) | (true, [id, _, row])) = (self.has_ranges(), &operand.indices[..]) else {
            return Err(undeclared(operand));
        };
        let (binding, _) =
            self.declared.constant_buffers.get(&id.offset).ok_or_else(|| undeclared(operand))?;
        if self.code.module.linkage.constants != Some(binding.register()) || id.relative.is_some() {
            return unsupported("a second constant buffer");
        }
        self.index(row)
    }

    /// A relative index always lands in a scratch register, so writing one destination cannot move the other.
    fn index(&mut self, index: &Index) -> Result<Operand> {
        let Some(relative) = &index.relative else {
            return Ok(Operand::splat(index.offset));
        };
        let base = self.scalar(relative)?;
        Ok(self.code.slots(Mask::X).with(Op::Add, base, index.offset))
    }
}

pub(super) fn swizzle(source: &tpf::Operand) -> Result<Swizzle> {
    match source.components {
        Components::Mask(1..=14) => unsupported(format!("the write mask on the source {source}")),
        components => Ok(Swizzle(components.swizzle())),
    }
}

pub(super) fn undeclared(operand: &tpf::Operand) -> crate::ReadError {
    crate::ReadError::Invalid(format!("{operand} is not declared"))
}
