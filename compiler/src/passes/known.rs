//! What is known of each component at one point of the code: that it is a constant, or a copy of another.
//!
//! Every change goes on a trail, so that an arm of a branch can be undone at the cost of its own length. A copy
//! goes stale when its source is written, which is found by comparing times instead of by searching for copies.

use hlslsmith_ir::{ArrayId, Mask, Memory, Module, Operand, Register, Stmt, Widths, walk};

use super::identities::simplified;
use crate::component::{Component, join};

/// Four for each register, then four for each row of each array.
type Cell = usize;

#[derive(Clone, Copy)]
struct Fact {
    value: Option<Component>,
    since: u64,
}

const NOTHING: Fact = Fact { value: None, since: 0 };

/// A point to come back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    trail: usize,
    written: usize,
}

/// What one arm of a branch found out.
pub(super) struct Arm(Vec<(Cell, Fact)>);

struct Rows {
    first: Cell,
    count: u32,
    /// When a row that is not known was last stored to.
    clobbered: u64,
}

pub(crate) struct Known {
    facts: Vec<Fact>,
    /// When each component of a register was last written, on any path. This is never undone.
    last_write: Vec<u64>,
    arrays: Vec<Rows>,
    clock: u64,
    /// Each changed cell with the fact that it had.
    trail: Vec<(Cell, Fact)>,
    /// Each cell written, on any path.
    written: Vec<Cell>,
}

fn cell(register: Register, component: usize) -> Cell {
    4 * register.0 as usize + component
}

impl Known {
    pub(super) fn new(module: &Module) -> Self {
        let mut cells = 4 * module.registers.len();
        let last_write = vec![0; cells];
        let mut arrays = Vec::new();
        for array in &module.arrays {
            arrays.push(Rows { first: cells, count: array.rows, clobbered: 0 });
            cells += 4 * array.rows as usize;
        }
        Self {
            facts: vec![NOTHING; cells],
            last_write,
            arrays,
            clock: 1,
            trail: Vec::new(),
            written: Vec::new(),
        }
    }

    /// The constant or the oldest copy that has this slot's value.
    pub(crate) fn operand(&self, operand: &Operand, slot: usize) -> Component {
        match Component::of(operand, slot) {
            own @ Component::Register(register, component) => {
                self.value(self.facts[cell(register, component.into())]).unwrap_or(own)
            }
            own => own,
        }
    }

    pub(super) fn constant(&self, scalar: &Operand) -> Option<u32> {
        self.operand(scalar, 0).constant()
    }

    /// The one operand that holds what an instruction gives in `slots`.
    pub(super) fn whole_result(&self, stmt: &Stmt, slots: Mask) -> Option<Operand> {
        let mut parts = [Component::Unset; 4];
        for slot in slots.components() {
            parts[slot] = self.result(stmt, slot)?;
        }
        join(slots.components().map(|slot| (slot, parts[slot])))
    }

    /// What an instruction gives in one slot, if that needs no computing.
    fn result(&self, stmt: &Stmt, slot: usize) -> Option<Component> {
        match stmt {
            Stmt::Compute { op, args, widths: Widths::WORD, .. } => {
                simplified(*op, args.each_ref().map(|arg| self.operand(arg, slot)))
            }
            Stmt::Load { memory: Memory::Array(array), row, swizzle, .. } => {
                let fact = self.facts[self.row(*array, row)? + usize::from(swizzle.0[slot])];
                self.value(fact).filter(|_| fact.since > self.arrays[array.0 as usize].clobbered)
            }
            _ => None,
        }
    }

    /// Takes note of what a statement itself writes.
    pub(super) fn run(&mut self, stmt: &Stmt) {
        let mut values = [None; 4];
        if let Some(dest) = stmt.dest() {
            dest.mask.components().for_each(|slot| values[slot] = self.result(stmt, slot));
            self.write(cell(dest.register, 0), dest.mask, values);
        } else if let Stmt::Store { memory: Memory::Array(array), row, mask, value } = stmt {
            mask.components().for_each(|slot| values[slot] = Some(self.operand(value, slot)));
            match self.row(*array, row) {
                Some(first) => self.write(first, *mask, values),
                None => self.clobber(*array),
            }
        }
    }

    /// Forgets all that `body` may write.
    pub(super) fn expect_writes(&mut self, body: &[Stmt]) {
        walk(body, &mut |stmt| match (stmt, stmt.dest()) {
            (Stmt::Store { memory: Memory::Array(array), .. }, _) => self.clobber(*array),
            (_, Some(dest)) => self.write(cell(dest.register, 0), dest.mask, [None; 4]),
            _ => {}
        });
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { trail: self.trail.len(), written: self.written.len() }
    }

    pub(super) fn undo(&mut self, mark: Mark) {
        for (cell, fact) in self.trail.drain(mark.trail..).rev() {
            self.facts[cell] = fact;
        }
    }

    /// Leaves what holds on every path from `mark` to here.
    pub(super) fn forget_since(&mut self, mark: Mark) {
        (mark.written..self.written.len()).for_each(|index| self.set(self.written[index], NOTHING));
    }

    /// Undoes code that was only tried, and is not part of any path.
    pub(super) fn abandon(&mut self, mark: Mark) {
        self.undo(mark);
        self.written.truncate(mark.written);
    }

    /// Undoes an arm, and returns what it found out.
    pub(super) fn leave_arm(&mut self, mark: Mark) -> Arm {
        let arm = self.trail[mark.trail..].iter().map(|&(cell, _)| (cell, self.facts[cell])).collect();
        self.undo(mark);
        Arm(arm)
    }

    /// Goes on from the end of `arm` alone.
    pub(super) fn resume(&mut self, mark: Mark, arm: Arm) {
        self.undo(mark);
        arm.0.into_iter().for_each(|(cell, fact)| self.set(cell, fact));
    }

    /// Keeps what holds both here and at the end of `arm`.
    pub(super) fn merge(&mut self, mark: Mark, mut arm: Arm) {
        arm.0.retain(|&(cell, fact)| {
            self.value(fact).is_some() && self.value(fact) == self.value(self.facts[cell])
        });
        // The earlier time, so that a store in either arm still counts as later.
        arm.0.iter_mut().for_each(|(cell, fact)| fact.since = fact.since.min(self.facts[*cell].since));
        self.forget_since(mark);
        arm.0.into_iter().for_each(|(cell, fact)| self.set(cell, fact));
    }

    fn value(&self, fact: Fact) -> Option<Component> {
        fact.value.filter(|value| match *value {
            Component::Register(register, component) => {
                self.last_write[cell(register, component.into())] < fact.since
            }
            Component::Constant(_) => true,
            Component::Unset => false,
        })
    }

    fn row(&self, array: ArrayId, row: &Operand) -> Option<Cell> {
        let rows = &self.arrays[array.0 as usize];
        self.constant(row).filter(|&row| row < rows.count).map(|row| rows.first + 4 * row as usize)
    }

    fn write(&mut self, first: Cell, mask: Mask, values: [Option<Component>; 4]) {
        self.clock += 1;
        for slot in mask.components() {
            self.set(first + slot, Fact { value: values[slot], since: self.clock });
            self.written.push(first + slot);
            if let Some(time) = self.last_write.get_mut(first + slot) {
                *time = self.clock;
            }
        }
    }

    fn clobber(&mut self, array: ArrayId) {
        self.arrays[array.0 as usize].clobbered = self.clock;
    }

    fn set(&mut self, cell: Cell, fact: Fact) {
        if fact.value.is_some() || self.facts[cell].value.is_some() {
            self.trail.push((cell, std::mem::replace(&mut self.facts[cell], fact)));
        }
    }
}
