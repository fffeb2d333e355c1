//! What the back end's instructions read and write.
//!
//! Each has at most one result, and works slot by slot. A source that is one word, such as an index, selects its
//! component, so it is the same in every slot. In the use of a resource, only the swizzle on that resource goes with
//! the result's slots; the other sources are read whole.

use hlslsmith_ir::{Mask, Swizzle};
use hlslsmith_tpf::{Components, File, Instruction, Opcode, Operand};

pub(super) fn destination(file: File, indices: &[u32], mask: Mask) -> Operand {
    Operand::new(file, indices, Components::Mask(mask.0))
}

/// The source that reads back what was written to `destination`.
pub(super) fn whole(destination: &Operand) -> Operand {
    Operand { components: Components::Swizzle(Swizzle::IDENTITY.0), ..destination.clone() }
}

/// The source whose slot k is this one's slot `picks[k]`.
pub(super) fn swizzled(mut source: Operand, picks: [u8; 4]) -> Operand {
    if let Components::Swizzle(own) = &mut source.components {
        *own = picks.map(|slot| own[usize::from(slot)]);
    } else if let [x, y, z, w] = source.values[..] {
        source.values = picks.map(|slot| [x, y, z, w][usize::from(slot)]).into();
    }
    source
}

/// One slot of a source, in every slot.
pub(super) fn selected(mut source: Operand, slot: usize) -> Operand {
    if let Components::Swizzle(own) = source.components {
        source.components = Components::Select(own[slot]);
    } else if source.values.len() == 4 {
        source.components = Components::One;
        source.values = [source.values[slot]].into_iter().collect();
    }
    source
}

pub(super) fn negated(source: Operand) -> Operand {
    Operand { negate: !source.negate, ..source }
}

/// The number of an `r` register.
pub(super) fn temp(operand: &Operand) -> Option<usize> {
    (operand.file == File::Temp).then(|| operand.indices[0].offset as usize)
}

pub(super) fn result(instruction: &Instruction) -> Option<&Operand> {
    instruction.destinations().iter().find(|destination| destination.file != File::Null)
}

/// The `r` register that an instruction writes, and the components.
pub(super) fn written(instruction: &Instruction) -> Option<(usize, Mask)> {
    result(instruction).and_then(|result| Some((temp(result)?, Mask(result.components.mask()))))
}

/// The slots of its sources that an instruction uses.
pub(super) fn slots(instruction: &Instruction) -> Mask {
    if is_access(instruction) { Mask::first(4) } else { result_slots(instruction) }
}

fn result_slots(instruction: &Instruction) -> Mask {
    result(instruction).map_or(Mask::X, |result| Mask(result.components.mask()))
}

fn is_resource(operand: &Operand) -> bool {
    matches!(operand.file, File::Resource | File::Uav | File::GroupShared)
}

pub(super) fn is_access(instruction: &Instruction) -> bool {
    instruction.operands.iter().any(is_resource)
}

/// Whether it changes memory as well as giving a result.
pub(super) fn counts(instruction: &Instruction) -> bool {
    instruction.opcode.is_atomic()
        || matches!(instruction.opcode, Opcode::ImmAtomicAlloc | Opcode::ImmAtomicConsume)
}

pub(super) fn components_read(source: &Operand, slots: Mask) -> Mask {
    Swizzle(source.components.swizzle()).reads(slots)
}

/// Everything that an instruction reads, indices included, each with the components read.
pub(super) fn reads(instruction: &Instruction) -> impl Iterator<Item = (&Operand, Mask)> {
    let slots = slots(instruction);
    let indices =
        instruction.operands.iter().filter_map(|operand| operand.indices.last()?.relative.as_deref());
    instruction.sources().iter().chain(indices).map(move |source| (source, components_read(source, slots)))
}

pub(super) fn temps_read(instruction: &Instruction) -> impl Iterator<Item = (usize, Mask)> {
    reads(instruction).filter_map(|(source, components)| Some((temp(source)?, components)))
}

pub(super) fn sources_mut(instruction: &mut Instruction) -> &mut [Operand] {
    &mut instruction.operands[instruction.opcode.form().destinations..]
}

pub(super) fn indices_mut(instruction: &mut Instruction) -> impl Iterator<Item = &mut Operand> {
    instruction.operands.iter_mut().filter_map(|operand| operand.indices.last_mut()?.relative.as_deref_mut())
}

/// Changes the sources whose slots go with those of the result.
pub(super) fn map_sources(instruction: &mut Instruction, mut change: impl FnMut(Operand) -> Operand) {
    let is_access = is_access(instruction);
    for source in sources_mut(instruction).iter_mut().filter(|source| !is_access || is_resource(source)) {
        *source = change(std::mem::replace(source, Operand::null()));
    }
}

/// A move from `null` says only that the old value is dead. It is gone once registers are allocated.
pub(super) fn is_unsetting(instruction: &Instruction) -> bool {
    instruction.opcode == Opcode::Mov && instruction.operands[1].file == File::Null
}

/// Spells sources as fxc does: one word for one result, and nothing new in the slots that are not used.
pub(super) fn tidy(instruction: &mut Instruction) {
    let slots = result_slots(instruction);
    let first = slots.0.trailing_zeros() as usize;
    let picks = std::array::from_fn(|slot| if slots.contains(slot) { slot } else { first } as u8);
    map_sources(instruction, |source| {
        if slots == Mask::only(first) && !is_resource(&source) {
            selected(source, first)
        } else {
            swizzled(source, picks)
        }
    });
}
