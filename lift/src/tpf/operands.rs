//! Reading sources and writing destinations, with their indices and modifiers.
//!
//! A value is a list of scalars, one for each slot that the instruction uses.

use hlslsmith_ir::{ArrayId, Dest, Mask, Memory, Op, Operand, Register, Stmt, Swizzle};
use hlslsmith_machine::{Access, Role};
use hlslsmith_tpf::{self as tpf, Components, Data, File, Index, Instruction};

use super::access::Call;
use super::declarations::immediate_row;
use super::interface::Row;
use super::modifiers::may_saturate;
use super::{Reader, Result, invalid, unsupported};
use crate::builder::{Scalar, Scalars};

/// A destination whose index has been read.
pub(super) struct Place {
    storage: Storage,
    /// Empty if the result is not wanted.
    pub(super) mask: Mask,
}

enum Storage {
    Nowhere,
    Register(Register),
    /// Each register that it may be, after the condition under which it is.
    Output(Vec<(Scalar, Row)>),
    Row(ArrayId, Scalar),
}

impl Reader<'_> {
    pub(super) fn source(&mut self, operand: &tpf::Operand, slots: Mask, data: Data) -> Result<Scalars> {
        let mut value = self.unmodified(operand, slots)?;
        if operand.absolute {
            value = self.code.compute(Op::FAbs, &[&value]);
        }
        if operand.negate {
            value = self.code.compute(if data == Data::Integer { Op::Neg } else { Op::FNeg }, &[&value]);
        }
        Ok(value)
    }

    /// A condition, selector or address.
    pub(super) fn scalar(&mut self, operand: &tpf::Operand) -> Result<Scalar> {
        Ok(self.source(operand, Mask::X, Data::Integer)?[0])
    }

    pub(super) fn unmodified(&mut self, operand: &tpf::Operand, slots: Mask) -> Result<Scalars> {
        use File::*;
        let swizzle = swizzle(operand)?;
        let picks = || slots.components().map(|slot| swizzle.0[slot]);
        let pick = |row: Row| -> Scalars { picks().map(|component| row[usize::from(component)]).collect() };
        match (operand.file, &operand.indices[..]) {
            (Immediate | Immediate64, _) => Ok(slots
                .components()
                .map(|slot| Scalar::Constant(operand.values[slot % operand.values.len()]))
                .collect()),
            (Temp, _) => {
                let register = self.temp(operand)?;
                Ok(picks().map(|component| Scalar::Component(register, component)).collect())
            }
            (
                Input | ThreadId | ThreadIdInGroup | GroupId | ThreadIndexInGroup | CoverageIn | PrimitiveId,
                _,
            ) => {
                let choices = self.choices(operand)?.into_iter().filter(|_| !slots.is_empty());
                let choose = |others: Scalars, (is_chosen, row)| {
                    self.code.compute(Op::Select, &[&[is_chosen], &pick(row), &others])
                };
                Ok(choices.fold(pick([Scalar::Unset; 4]), choose))
            }
            (IndexableTemp, _) => {
                let (array, row) = self.indexable_temp(operand, swizzle.reads(slots))?;
                Ok(self.load_row(Memory::Array(array), row, slots, swizzle))
            }
            (ConstantBuffer, _) => self.constants(operand, slots, swizzle),
            (ImmediateConstantBuffer, [index]) => {
                let (words, array) = self.declared.immediates.ok_or_else(|| undeclared(operand))?;
                match self.index(index)? {
                    Scalar::Constant(row) => Ok(pick(immediate_row(words, row))),
                    row => {
                        let row = self
                            .code
                            .compute_scalar(Op::UMin, [row, Scalar::Constant(words.len() as u32 / 4)]);
                        Ok(self.load_row(Memory::Array(array), row, slots, swizzle))
                    }
                }
            }
            (Output | Null | ImmediateConstantBuffer, _) => invalid(format!("{operand} cannot be read")),
            _ => unsupported(format!("the source {operand}")),
        }
    }

    fn constants(&mut self, operand: &tpf::Operand, slots: Mask, swizzle: Swizzle) -> Result<Scalars> {
        let (handle, [row]) = self.handle(operand)? else { return Err(undeclared(operand)) };
        let row = self.index(row)?;
        let buffer = self.code.module.resource(handle.resource);
        // Past the declared size, a device may give anything.
        if matches!(row, Scalar::Constant(row) if row as usize >= buffer.element.len() / 4) {
            return Ok(slots.components().map(|_| Scalar::Unset).collect());
        }
        if buffer.count == 1 && matches!(handle.element, Operand::Constant([0, ..])) {
            return Ok(self.load_row(Memory::Constants(handle.resource), row, slots, swizzle));
        }
        // A row far out of range must not wrap round to the start.
        let row = self.code.compute_scalar(Op::UMin, [row, Scalar::Constant(tpf::MAX_CONSTANT_ROWS)]);
        let mut call = Call::new(Access::Load, handle);
        call.add(Role::Address, [self.code.compute_scalar(Op::Mul, [row, Scalar::Constant(16)])]);
        Ok(self.perform(call, slots, swizzle))
    }

    fn load_row(&mut self, memory: Memory, row: Scalar, slots: Mask, swizzle: Swizzle) -> Scalars {
        let Some(last) = slots.components().last() else { return Scalars::new() };
        let (register, row) = (self.code.register(last + 1), self.code.operand(row));
        self.code.push(Stmt::Load { dest: Dest { register, mask: slots }, memory, row, swizzle });
        slots.components().map(|slot| Scalar::Component(register, slot as u8)).collect()
    }

    pub(super) fn place(&mut self, operand: &tpf::Operand) -> Result<Place> {
        use File::*;
        let is_lone = matches!(
            operand.file,
            Depth | DepthGreaterEqual | DepthLessEqual | CoverageOut | StencilReference
        );
        let mask = match (operand.file, operand.components) {
            (Null, _) => return Ok(Place { storage: Storage::Nowhere, mask: Mask::NONE }),
            _ if is_lone => Mask::X,
            (_, Components::Mask(_) | Components::One) => Mask(operand.components.mask()),
            _ => return invalid(format!("the destination {operand} has no write mask")),
        };
        let storage = match operand.file {
            Temp => Storage::Register(self.temp(operand)?),
            IndexableTemp => {
                let (array, row) = self.indexable_temp(operand, mask)?;
                Storage::Row(array, self.kept(Scalars::from_slice(&[row]))[0])
            }
            file if is_lone || file == Output => Storage::Output(self.choices(operand)?),
            Input | Immediate | ConstantBuffer | ImmediateConstantBuffer => {
                return invalid(format!("{operand} cannot be written"));
            }
            _ => return unsupported(format!("the destination {operand}")),
        };
        Ok(Place { storage, mask })
    }

    /// The same values, in places that writing a destination cannot change.
    pub(super) fn kept(&mut self, values: Scalars) -> Scalars {
        let is_temp = |value: &Scalar| match value {
            Scalar::Component(register, _) => self.declared.temps.binary_search(register).is_ok(),
            _ => false,
        };
        if values.iter().any(is_temp) { self.code.compute(Op::Copy, &[&values]) } else { values }
    }

    /// Writes one result of `instruction`, which has been [`kept`](Self::kept).
    pub(super) fn write(&mut self, instruction: &Instruction, place: Place, mut values: Scalars) -> Result {
        if instruction.saturates() && !may_saturate(instruction.opcode) {
            return invalid("a result is saturated that cannot be");
        }
        if instruction.saturates() && !place.mask.is_empty() {
            let positive = self.code.compute(Op::FMax, &[&[Scalar::Constant(0)], &values]);
            values = self.code.compute(Op::FMin, &[&positive, &[Scalar::Constant(1f32.to_bits())]]);
        }
        self.write_words(place, values)
    }

    pub(super) fn write_words(&mut self, Place { storage, mask }: Place, values: Scalars) -> Result {
        match storage {
            Storage::Nowhere => {}
            Storage::Register(register) => {
                let places: Scalars =
                    mask.components().map(|slot| Scalar::Component(register, slot as u8)).collect();
                self.code.assign(&places, &values);
            }
            Storage::Output(choices) => {
                for (is_chosen, row) in choices {
                    let pairs = mask.components().map(|slot| row[slot]).zip(values.iter().copied());
                    let (places, new): (Scalars, Scalars) =
                        pairs.filter(|(place, _)| *place != Scalar::Unset).unzip();
                    if !places.is_empty() {
                        let values = self.code.compute(Op::Select, &[&[is_chosen], &new, &places]);
                        self.code.assign(&places, &values);
                    }
                }
            }
            Storage::Row(array, row) => {
                self.code.store_at(Memory::Array(array), row, mask.components(), &values)
            }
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

    fn indexable_temp(&mut self, operand: &tpf::Operand, components: Mask) -> Result<(ArrayId, Scalar)> {
        let [Index { offset: number, relative: None }, row] = &operand.indices[..] else {
            return Err(undeclared(operand));
        };
        let array = *self.declared.indexable_temps.get(number).ok_or_else(|| undeclared(operand))?;
        if components.0 >> self.code.module.arrays[array.0 as usize].width != 0 {
            return invalid(format!("x{number} is declared with fewer components"));
        }
        Ok((array, self.index(row)?))
    }

    pub(super) fn index(&mut self, index: &Index) -> Result<Scalar> {
        let base = index.relative.as_ref().map_or(Ok(Scalar::Constant(0)), |base| self.scalar(base))?;
        Ok(self.code.compute_scalar(Op::Add, [base, Scalar::Constant(index.offset)]))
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
