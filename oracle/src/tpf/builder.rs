//! Collects IR statements, with scratch registers for the values in the middle of an instruction.

use hlslsmith_ir::{Dest, Mask, Memory, Module, Op, Operand, Register, Stmt, Swizzle};

pub(super) struct Builder {
    pub(super) module: Module,
    /// The statements so far of the innermost open block.
    pub(super) body: Vec<Stmt>,
    /// All instructions share these, which keeps the evaluators' state small.
    scratch: Vec<Register>,
    scratch_in_use: usize,
}

impl Builder {
    pub(super) fn new(module: Module) -> Self {
        Self { module, body: Vec::new(), scratch: Vec::new(), scratch_in_use: 0 }
    }

    pub(super) fn release_scratch(&mut self) {
        self.scratch_in_use = 0;
    }

    pub(super) fn scratch(&mut self) -> Register {
        if self.scratch_in_use == self.scratch.len() {
            self.scratch.push(self.module.add_register(4));
        }
        self.scratch_in_use += 1;
        self.scratch[self.scratch_in_use - 1]
    }

    /// Builds values of which only `slots` matter.
    pub(super) fn slots(&mut self, slots: Mask) -> Slots<'_> {
        Slots { builder: self, slots }
    }

    /// Puts a value in `dest`, after which it must not be used again.
    pub(super) fn finish(&mut self, dest: Dest, value: Operand) {
        let in_use = &self.scratch[..self.scratch_in_use];
        match self.body.last_mut().and_then(Stmt::dest_mut) {
            Some(last) if value == last.register.into() && in_use.last() == Some(&last.register) => {
                *last = dest
            }
            _ => self.body.push(Stmt::copy(dest, value)),
        }
    }
}

pub(super) struct Slots<'a> {
    builder: &'a mut Builder,
    slots: Mask,
}

impl Slots<'_> {
    pub(super) fn op(&mut self, op: Op, operands: &[Operand]) -> Operand {
        self.emit(|dest| Stmt::compute(op, dest, operands))
    }

    /// `op` on a value and a constant.
    pub(super) fn with(&mut self, op: Op, value: Operand, constant: u32) -> Operand {
        self.op(op, &[value, Operand::splat(constant)])
    }

    pub(super) fn load(&mut self, memory: Memory, row: Operand, swizzle: Swizzle) -> Operand {
        self.emit(|dest| Stmt::Load { dest, memory, row, swizzle })
    }

    fn emit(&mut self, stmt: impl FnOnce(Dest) -> Stmt) -> Operand {
        if self.slots.is_empty() {
            return Operand::Unset;
        }
        let register = self.builder.scratch();
        self.builder.body.push(stmt(Dest { register, mask: self.slots }));
        register.into()
    }
}

/// Slot `index` of a value, in every slot.
pub(super) fn slot(value: Operand, index: usize) -> Operand {
    value.swizzled(Swizzle::splat(index as u8))
}
