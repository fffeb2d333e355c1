//! Looks up the types, variables and decorations of a module.

use hlslsmith_machine::Kind;
use rspirv::dr::{Function, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, ExecutionMode, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Declarations<'m> {
    pub(super) module: &'m Module,
    lines: FxHashMap<Word, &'m Instruction>,
    used: FxHashSet<Word>,
}

pub(super) struct Global<'m> {
    pub(super) id: Word,
    pub(super) class: StorageClass,
    /// What it points to.
    pub(super) ty: &'m Instruction,
    pub(super) is_used: bool,
}

impl<'m> Declarations<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let lines = module.all_inst_iter().filter_map(|line| Some((line.result_id?, line))).collect();
        let mut all = Self { module, lines, used: FxHashSet::default() };
        all.used = all.code().flat_map(|line| &line.operands).filter_map(Operand::id_ref_any).collect();
        all
    }

    pub(super) fn code(&self) -> impl Iterator<Item = &'m Instruction> + use<'m> {
        self.module.functions.iter().flat_map(Function::all_inst_iter)
    }

    pub(super) fn globals(&self) -> impl Iterator<Item = Global<'m>> {
        let variables = self.module.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
        variables.filter_map(|line| {
            let &Operand::StorageClass(class) = line.operands.first()? else { return None };
            let (id, ty) = (line.result_id?, self.operand(self.lines.get(&line.result_type?)?, 1)?);
            Some(Global { id, class, ty, is_used: self.used.contains(&id) })
        })
    }

    /// What defines an operand of `line`.
    pub(super) fn operand(&self, line: &Instruction, index: usize) -> Option<&'m Instruction> {
        self.lines.get(&line.operands.get(index)?.id_ref_any()?).copied()
    }

    /// Of an array that has one.
    pub(super) fn length(&self, array: &Instruction) -> Option<u32> {
        literal(self.operand(array, 1)?.operands.first()?)
    }

    /// The operands after the mode, if it is set.
    pub(super) fn mode(&self, mode: ExecutionMode) -> Option<&'m [Operand]> {
        self.module
            .execution_modes
            .iter()
            .find_map(|line| line.operands.get(1..)?.strip_prefix(&[mode.into()]))
    }

    /// The operands after the decoration, if `id` or that member of it has one.
    pub(super) fn decoration(&self, id: Word, member: Option<u32>, it: Decoration) -> Option<&'m [Operand]> {
        let start: Vec<Operand> = [Some(Operand::IdRef(id)), member.map(Into::into), Some(it.into())]
            .into_iter()
            .flatten()
            .collect();
        self.module.annotations.iter().find_map(|line| line.operands.strip_prefix(&start[..]))
    }

    pub(super) fn number(&self, id: Word, decoration: Decoration) -> Option<u32> {
        literal(self.decoration(id, None, decoration)?.first()?)
    }

    pub(super) fn name(&self, id: Word) -> Option<&'m str> {
        self.module.debug_names.iter().find_map(|line| match &line.operands[..] {
            [Operand::IdRef(own), Operand::LiteralString(name)] if *own == id && !name.is_empty() => {
                Some(name.as_str())
            }
            _ => None,
        })
    }
}

pub(super) fn literal(operand: &Operand) -> Option<u32> {
    if let Operand::LiteralBit32(number) = operand { Some(*number) } else { None }
}

/// Of a scalar type of 32 bits.
pub(super) fn kind(ty: &Instruction) -> Option<Kind> {
    match (ty.class.opcode, &ty.operands[..]) {
        (Op::TypeFloat, [Operand::LiteralBit32(32)]) => Some(Kind::Float),
        (Op::TypeInt, [Operand::LiteralBit32(32), Operand::LiteralBit32(0)]) => Some(Kind::Uint),
        (Op::TypeInt, [Operand::LiteralBit32(32), _]) => Some(Kind::Int),
        _ => None,
    }
}
