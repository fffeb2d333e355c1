//! Folds the instruction that makes a value into the one that uses it, where TPF can say both at once.
//!
//! That gives source modifiers, constants as sources, offsets in indices, `imad`, tests of zero, and results
//! that go straight to their variable. The value must be written only once. Unless it is a plain copy of
//! something that never changes, it must also be read only once, in the same straight run of code.

use hlslsmith_ir::Mask;
use hlslsmith_tpf::{Components, Data, File, Instruction, Opcode, Operand};

use super::operands::{
    components_read, counts, is_access, is_unsetting, map_sources, negated, reads, result, selected, slots,
    swizzled, temp, temps_read, written,
};

pub(super) fn fold(code: &mut Vec<Instruction>, values: usize) {
    let mut values = vec![Value::default(); values];
    for instruction in code.iter() {
        temps_read(instruction).for_each(|(value, _)| values[value].reads += 1);
        written(instruction).into_iter().for_each(|(value, _)| values[value].writes += 1);
    }
    let mut folder = Folder { code: Vec::with_capacity(code.len()), values, run_start: 0, last_store: None };
    code.drain(..).for_each(|instruction| folder.push(instruction));
    code.extend(folder.code.into_iter().filter(|instruction| instruction.opcode != Opcode::Nop));
}

#[derive(Clone, Copy, Default)]
struct Value {
    reads: u32,
    writes: u32,
    last_write: Option<usize>,
}

struct Folder {
    /// What was folded away is a `nop`.
    code: Vec<Instruction>,
    values: Vec<Value>,
    /// The position after the last control flow.
    run_start: usize,
    /// To any array or resource.
    last_store: Option<usize>,
}

impl Folder {
    fn push(&mut self, mut instruction: Instruction) {
        self.fold_offsets(&mut instruction);
        self.fold_test(&mut instruction);
        self.fold_sources(&mut instruction);
        self.fold_product(&mut instruction);
        self.fold_result(&mut instruction);
        let position = self.code.len();
        match result(&instruction) {
            _ if counts(&instruction) => self.last_store = Some(position),
            None => self.run_start = position + 1,
            Some(result) => match temp(result) {
                Some(value) => self.values[value].last_write = Some(position),
                None if result.file == File::Output => {}
                None => self.last_store = Some(position),
            },
        }
        self.code.push(instruction);
    }

    /// The instruction that made `source`, if it would give the same here and may be moved here.
    fn maker(&self, source: &Operand, slots: Mask) -> Option<&Instruction> {
        let value = self.values[temp(source)?];
        let position = value.last_write.filter(|_| value.writes == 1)?;
        let maker = &self.code[position];
        if is_unsetting(maker) || !components_read(source, slots).without(written(maker)?.1).is_empty() {
            return None;
        }
        let is_fixed = |source: &Operand| {
            !matches!(source.file, File::Temp | File::IndexableTemp | File::Uav | File::GroupShared)
        };
        let is_unchanged = |source: &Operand| {
            is_fixed(source)
                || temp(source).map_or(self.last_store, |value| self.values[value].last_write)
                    < Some(position)
        };
        let is_free = maker.opcode == Opcode::Mov && reads(maker).all(|(source, _)| is_fixed(source));
        let is_near = value.reads == 1 && position >= self.run_start;
        (is_free || is_near && reads(maker).all(|(source, _)| is_unchanged(source))).then_some(maker)
    }

    /// Notes that `source` is no longer read, after its [`maker`](Self::maker) was folded in.
    fn release(&mut self, source: &Operand) {
        let Some(value) = temp(source).map(|value| &mut self.values[value]) else { return };
        value.reads -= 1;
        if let (0, Some(position)) = (value.reads, value.last_write) {
            self.code[position] = Instruction::new(Opcode::Nop, []);
        }
    }

    fn replace(&mut self, source: &mut Operand, new: Operand) {
        self.release(&std::mem::replace(source, new));
    }

    /// `iadd a, b, l(2)` and `x0[a]` give `x0[b + 2]`. The offset stays small, as it would be in a real array.
    fn fold_offsets(&mut self, instruction: &mut Instruction) {
        for index in instruction.operands.iter_mut().filter_map(|operand| operand.indices.last_mut()) {
            if let Some(relative) = index.relative.as_deref_mut()
                && let Some(maker) = self.maker(relative, Mask::X)
                && let (Opcode::IAdd, [base, offset]) = (maker.opcode, maker.sources())
                && let (base, offset) = (through(relative, base), through(relative, offset))
                && base.file == File::Temp
                && !base.negate
                && let [offset @ 0..4096] = offset.values[..]
            {
                index.offset = offset;
                self.replace(relative, base);
            }
        }
    }

    /// `ieq a, b, l(0)` and `if_nz a` give `if_z b`.
    fn fold_test(&mut self, instruction: &mut Instruction) {
        if instruction.opcode.is_conditional()
            && let Some(maker) = self.maker(&instruction.operands[0], Mask::X)
            && let (opcode @ (Opcode::IEq | Opcode::INe), [tested, zero]) = (maker.opcode, maker.sources())
            && through(&instruction.operands[0], zero).values[..] == [0]
        {
            instruction.controls ^= if opcode == Opcode::IEq { Instruction::NONZERO } else { 0 };
            let tested = through(&instruction.operands[0], tested);
            self.replace(&mut instruction.operands[0], tested);
        }
    }

    fn fold_sources(&mut self, instruction: &mut Instruction) {
        let (opcode, slots) = (instruction.opcode, slots(instruction));
        let takes_floats =
            opcode == Opcode::Mov || opcode.form().reads == Data::Float && !is_access(instruction);
        for source in &mut instruction.operands[opcode.form().destinations..] {
            if let Some(new) =
                self.maker(source, slots).and_then(|maker| as_source(maker, source, opcode, takes_floats))
            {
                self.replace(source, new);
            }
        }
    }

    /// `imul` and `iadd` give `imad`.
    fn fold_product(&mut self, instruction: &mut Instruction) {
        for (product, addend) in [(1, 2), (2, 1)] {
            if instruction.opcode == Opcode::IAdd
                && !instruction.operands[product].negate
                && let Some(maker) = self.maker(&instruction.operands[product], slots(instruction))
                && let (Opcode::IMul, [Operand { file: File::Null, .. }, _, a, b]) =
                    (maker.opcode, &maker.operands[..])
            {
                let [target, product, addend] =
                    [0, product, addend].map(|which| instruction.operands[which].clone());
                let operands = [target, through(&product, a), through(&product, b), addend];
                *instruction = Instruction::new(Opcode::IMad, operands);
                self.release(&product);
            }
        }
    }

    /// `iadd a, b, c` and `mov d, a` give `iadd d, b, c`. As in fxc, only moves write to arrays.
    fn fold_result(&mut self, instruction: &mut Instruction) {
        if let (Opcode::Mov, [target, source]) = (instruction.opcode, &instruction.operands[..])
            && target.file != File::IndexableTemp
            && !has_modifier(source)
            && let Some(maker) = self.maker(source, slots(instruction))
        {
            let mut merged = maker.clone();
            map_sources(&mut merged, |own| swizzled(own, source.components.swizzle()));
            let result = usize::from(merged.operands[0].file == File::Null);
            merged.operands[result] = target.clone();
            self.release(source);
            *instruction = merged;
        }
    }
}

fn has_modifier(source: &Operand) -> bool {
    source.negate || source.absolute
}

/// A source of a maker, with its slots as `reader` picks them from the result.
fn through(reader: &Operand, source: &Operand) -> Operand {
    match reader.components {
        Components::Select(component) => selected(source.clone(), component.into()),
        components => swizzled(source.clone(), components.swizzle()),
    }
}

/// What can stand for `reader` in an instruction with this opcode, if `maker` only moves or negates.
fn as_source(maker: &Instruction, reader: &Operand, opcode: Opcode, takes_floats: bool) -> Option<Operand> {
    use Opcode::*;
    let [source] = maker.sources() else { return None };
    let mut source = through(reader, source);
    match maker.opcode {
        Mov if takes_floats || !has_modifier(&source) => {}
        INeg if matches!(opcode, IAdd | IMul | IMin | IMax) => source = negated(source),
        _ => return None,
    }
    if reader.absolute {
        (source.absolute, source.negate) = (true, false);
    }
    source.negate ^= reader.negate;
    let is_unusual =
        source.file == File::IndexableTemp || source.file == File::Immediate && has_modifier(&source);
    (!is_unusual).then_some(source)
}
