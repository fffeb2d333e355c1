//! Between the IR's untyped, swizzled components and SPIR-V's typed values.
//!
//! A register is a list of [`Part`]s, so copies and swizzles cost nothing. Instructions appear only when an
//! operation needs some parts as one value of a certain type.

use hlslsmith_ir::{self as ir, Dest, Mask, Module, Register};
use rspirv::dr::Operand;
use rspirv::spirv::{Op, StorageClass, Word};
use smallvec::SmallVec;

use super::registers::Registers;
use super::shape::ValueForm;
use super::writer::{Scalar, Type, Value, Writer, ids};

/// Where one component is found.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Unset,
    Constant(u32),
    Of(Value, u8),
}

pub(super) type Parts = SmallVec<[Part; 4]>;

impl Value {
    pub(super) fn parts(self) -> Parts {
        (0..self.ty.width).map(|index| Part::Of(self, index)).collect()
    }
}

/// The words of `parts`, if all are constant.
pub(super) fn constant_words(parts: &[Part]) -> Option<SmallVec<[u32; 4]>> {
    parts.iter().map(|part| if let Part::Constant(word) = part { Some(*word) } else { None }).collect()
}

impl Writer {
    /// The parts as one value. Words become booleans by comparison with zero, and true becomes all ones.
    /// A number of another width loses its high bits or gets zeros.
    pub(super) fn gather(&mut self, parts: &[Part], scalar: Scalar) -> Value {
        let ty = scalar.vector(parts.len() as u8);
        if let Some(words) = constant_words(parts) {
            return self.constant(scalar, &words);
        }
        if parts.iter().all(|part| *part == Part::Unset) {
            return self.undefined(ty);
        }
        if let Some(picked) = self.pick(parts) {
            return self.convert(picked, scalar);
        }
        let components = ids(parts.iter().map(|&part| self.gather(&[part], scalar).id));
        self.value(Op::CompositeConstruct, ty, components)
    }

    /// The parts in their own type, if at most one instruction picks them from one or two values.
    fn pick(&mut self, parts: &[Part]) -> Option<Value> {
        let Part::Of(first, _) = parts[0] else { return None };
        if *parts == *first.parts() {
            return Some(first);
        }
        let mut second = None;
        let mut indices = SmallVec::<[u8; 4]>::new();
        for part in parts {
            let Part::Of(source, index) = *part else { return None };
            let is_alike = source.ty.width > 1 && source.ty.scalar == first.ty.scalar;
            if !is_alike || (source != first && *second.get_or_insert(source) != source) {
                return None;
            }
            indices.push(if source == first { index } else { first.ty.width + index });
        }
        let (op, mut operands) = match parts {
            [_] => (Op::CompositeExtract, ids([first.id])),
            _ => (Op::VectorShuffle, ids([first.id, second.unwrap_or(first).id])),
        };
        operands.extend(indices.into_iter().map(|index| Operand::LiteralBit32(index.into())));
        Some(self.value(op, first.ty.scalar.vector(parts.len() as u8), operands))
    }

    fn convert(&mut self, value: Value, to: Scalar) -> Value {
        let words = Scalar::Uint.vector(value.ty.width);
        match (value.ty.scalar, to) {
            (from, to) if from == to => value,
            (Scalar::Bool, _) => {
                let (ones, zero) = (self.splat(words, u64::MAX), self.splat(words, 0));
                let mask = self.apply(Op::Select, &[value, ones, zero]);
                self.convert(mask, to)
            }
            (_, Scalar::Bool) => {
                let bits = self.convert(value, Scalar::Uint);
                self.compare(Op::INotEqual, bits, 0)
            }
            (from, to) if from.bits() == to.bits() => self.apply_as(Op::Bitcast, to, &[value]),
            (from, to) => {
                let bits = self.convert(value, Scalar::Uint.at(from.bits()));
                let resized = self.apply_as(Op::UConvert, Scalar::Uint.at(to.bits()), &[bits]);
                self.convert(resized, to)
            }
        }
    }

    /// Compares each component with a constant.
    pub(super) fn compare(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let constant = self.splat(value.ty, bits);
        self.apply_as(op, Scalar::Bool, &[value, constant])
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Storage {
    /// Never merged, so it has no type of its own.
    Loose,
    /// Always one whole value, ready to be a phi's operand.
    Whole,
    Variable(Word),
}

struct Slot {
    ty: Type,
    storage: Storage,
    parts: [Part; 4],
}

/// What each register holds at the current point.
pub(super) struct RegisterFile {
    slots: Vec<Slot>,
}

impl RegisterFile {
    pub(super) fn new(writer: &mut Writer, module: &Module, registers: &Registers, form: ValueForm) -> Self {
        let slot = |(&width, scalar): (_, &Scalar)| Slot {
            ty: scalar.vector(width),
            storage: Storage::Loose,
            parts: [Part::Unset; 4],
        };
        let mut slots: Vec<Slot> = module.registers.iter().zip(&registers.scalars).map(slot).collect();
        for register in registers.merged.iter().flatten() {
            let slot = &mut slots[register.0 as usize];
            if slot.storage == Storage::Loose {
                slot.storage = match form {
                    ValueForm::Phis => Storage::Whole,
                    ValueForm::Variables => {
                        let pointee = writer.type_id(slot.ty);
                        Storage::Variable(writer.variable(StorageClass::Function, pointee))
                    }
                };
            }
        }
        Self { slots }
    }

    fn parts(&self, writer: &mut Writer, register: Register) -> Parts {
        let slot = &self.slots[register.0 as usize];
        match slot.storage {
            Storage::Variable(variable) => writer.load(slot.ty, variable).parts(),
            _ => Parts::from_slice(&slot.parts[..slot.ty.width.into()]),
        }
    }

    /// One part for each of `slots`.
    pub(super) fn read(&self, writer: &mut Writer, operand: &ir::Operand, slots: Mask) -> Parts {
        match operand {
            ir::Operand::Register(register, swizzle) => {
                let parts = self.parts(writer, *register);
                slots.components().map(|slot| parts[usize::from(swizzle.0[slot])]).collect()
            }
            ir::Operand::Constant(words) => {
                slots.components().map(|slot| Part::Constant(words[slot])).collect()
            }
            ir::Operand::Unset => slots.components().map(|_| Part::Unset).collect(),
        }
    }

    /// Takes one part for each component that `dest` has.
    pub(super) fn write(&mut self, writer: &mut Writer, dest: Dest, written: &[Part]) {
        let Slot { ty, storage, .. } = self.slots[dest.register.0 as usize];
        let mut parts = Parts::from_slice(written);
        if written.len() < ty.width.into() {
            parts = self.parts(writer, dest.register);
            dest.mask.components().zip(written).for_each(|(component, part)| parts[component] = *part);
        }
        if storage == Storage::Loose {
            return self.set(dest.register, &parts);
        }
        let whole = writer.gather(&parts, ty.scalar);
        match storage {
            Storage::Variable(variable) => writer.store(variable, whole),
            _ => self.set(dest.register, &whole.parts()),
        }
    }

    pub(super) fn set(&mut self, register: Register, parts: &[Part]) {
        self.slots[register.0 as usize].parts[..parts.len()].copy_from_slice(parts);
    }

    /// The value of a register that phis merge. This adds nothing to the current block.
    pub(super) fn whole(&self, writer: &mut Writer, register: Register) -> Value {
        let slot = &self.slots[register.0 as usize];
        match slot.parts[0] {
            Part::Of(value, _) => value,
            _ => writer.undefined(slot.ty),
        }
    }
}
