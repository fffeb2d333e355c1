//! Emits instructions on values.
//!
//! A value is a flat row of components, each naming where it can be read. So swizzles, members and
//! constructors cost no code. A temporary keeps its contents while its expression runs, but a variable may be
//! assigned: a value that must outlast a side effect is [saved](Builder::save) first.

use hlslsmith_ir::{Dest, Label, Mask, Module, Op, Operand, Register, Stmt, Widths};
use hlslsmith_machine::Width;
use smallvec::SmallVec;

use crate::component::{Component, copy_into, join, scalar};

pub(super) type Value = SmallVec<[Component; 4]>;

pub(super) fn constant(word: u32) -> [Component; 1] {
    [Component::Constant(word)]
}

pub(super) fn components(register: Register, width: usize) -> impl Iterator<Item = Component> {
    (0..width as u8).map(move |component| Component::Register(register, component))
}

pub(super) fn increment(counter: Register) -> Stmt {
    Stmt::compute(Op::Add, scalar(counter), &[counter.into(), Operand::splat(1)])
}

pub(super) struct Builder {
    pub(super) module: Module,
    /// The statement list being written.
    pub(super) code: Vec<Stmt>,
    is_variable: Vec<bool>,
}

impl Builder {
    pub(super) fn new(module: Module) -> Self {
        Self { module, code: Vec::new(), is_variable: Vec::new() }
    }

    pub(super) fn temporary(&mut self, width: usize) -> Register {
        self.is_variable.push(false);
        self.module.add_register(width as u8)
    }

    pub(super) fn variable(&mut self, width: usize) -> Register {
        self.is_variable.push(true);
        self.module.add_register(width as u8)
    }

    /// An operand with each part in its slot. Parts from several places are first gathered in a temporary.
    pub(super) fn operand(&mut self, parts: impl Iterator<Item = (usize, Component)> + Clone) -> Operand {
        join(parts.clone()).unwrap_or_else(|| {
            let register = self.temporary(parts.clone().fold(0, |width, (slot, _)| width.max(slot + 1)));
            copy_into(&mut self.code, register, parts);
            register.into()
        })
    }

    /// `op` on values of any one size. A single component stands for a row of copies.
    pub(super) fn apply(&mut self, op: Op, values: &[&[Component]]) -> Value {
        self.apply_at(op, Widths::WORD, values)
    }

    /// `op` on numbers of one width.
    pub(super) fn operate(&mut self, op: Op, width: Width, values: &[&[Component]]) -> Value {
        self.apply_at(op, Widths::of(width), values)
    }

    /// A constant of up to 64 bits.
    pub(super) fn number(&mut self, bits: u64) -> Value {
        let (low, high) = (constant(bits as u32), constant((bits >> 32) as u32));
        if bits >> 32 == 0 { Value::from_slice(&low) } else { self.join(&low, &high) }
    }

    pub(super) fn join(&mut self, low: &[Component], high: &[Component]) -> Value {
        self.apply_at(Op::Join, Widths { from: Width::Bits32, to: Width::Bits64 }, &[low, high])
    }

    /// The low words of numbers of 64 bits, and the high ones.
    pub(super) fn halves(&mut self, value: &[Component]) -> [Value; 2] {
        [Op::UResize, Op::High]
            .map(|op| self.apply_at(op, Widths { from: Width::Bits64, to: Width::Bits32 }, &[value]))
    }

    pub(super) fn apply_at(&mut self, op: Op, widths: Widths, values: &[&[Component]]) -> Value {
        let size = values.iter().map(|value| value.len()).max().unwrap_or(0);
        let mut result = Value::new();
        for start in (0..size).step_by(4) {
            let width = (size - start).min(4);
            let mut args = [Operand::Unset; 3];
            for (arg, value) in args.iter_mut().zip(values) {
                *arg = match value {
                    [only] => only.splat(),
                    _ => self.operand(value[start..start + width].iter().copied().enumerate()),
                };
            }
            let register = self.temporary(width);
            self.code.push(Stmt::Compute {
                op,
                dest: Dest { register, mask: Mask::first(width as u8) },
                args,
                edges: Default::default(),
                widths,
            });
            result.extend(components(register, width));
        }
        result
    }

    /// The same value, in places that no assignment changes.
    pub(super) fn save(&mut self, value: &[Component]) -> Value {
        let mut saved = Value::new();
        for run in value.chunk_by(|a, b| a.register() == b.register()) {
            match run[0].register() {
                Some(register) if self.is_variable[register.0 as usize] => {
                    saved.extend(self.apply(Op::Copy, &[run]));
                }
                _ => saved.extend_from_slice(run),
            }
        }
        saved
    }

    /// Starts counting the trips of a loop that comes next.
    pub(super) fn counter(&mut self) -> Register {
        let counter = self.temporary(1);
        self.code.push(Stmt::copy(scalar(counter), Operand::splat(0)));
        counter
    }

    pub(super) fn leave_after(&mut self, label: Label, counter: Register, trips: u32) {
        let goes_on = self.apply(Op::ULt, &[&[Component::Register(counter, 0)], &constant(trips)]);
        self.leave_unless(label, goes_on[0]);
    }

    pub(super) fn leave_unless(&mut self, label: Label, condition: Component) {
        self.code.push(Stmt::branch(condition.splat(), Vec::new(), vec![Stmt::Break(label)]));
    }

    /// Of the groups of `size` components that make up `all`, the one at `index`.
    pub(super) fn pick(&mut self, all: &[Component], index: Component, size: usize) -> Value {
        let is_chosen = self.one_hot(index, all.len() / size);
        let later = all.chunks(size).zip(is_chosen).skip(1);
        later.fold(all[..size].into(), |rest, (group, is_chosen)| {
            self.apply(Op::Select, &[&[is_chosen], group, &rest])
        })
    }

    /// A vector of `bool`s that is true only at `index`.
    pub(super) fn one_hot(&mut self, index: Component, width: usize) -> Value {
        let numbers: Value = (0..width as u32).map(Component::Constant).collect();
        self.apply(Op::Eq, &[&[index], &numbers])
    }
}
