//! Writes statements for operations on lists of scalars, wherever those are.
//!
//! An IR operand comes from one register, so an operation on scattered scalars becomes one statement for each
//! group of components that share their sources. Nothing is gathered first.
//!
//! A load from a variable must copy it, since the variable may change before the value is used. It seldom does, so
//! the builder reads the variable instead of such a *snapshot* whenever that is safe, and tidying drops the copy.

use std::mem;

use hlslsmith_ir::{
    self as ir, Argument, Dest, Edges, Fallout, Handle, Mask, Memory, Op, Operand, Register, Stmt, Swizzle,
    Use, Widths,
};
use hlslsmith_machine::{Access, Role};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Component(Register, u8),
    Constant(u32),
    Unset,
}

pub(crate) type Scalars = SmallVec<[Scalar; 4]>;

/// What an operand gives each component of a destination.
type Slots = [Scalar; 4];

pub(crate) struct Builder {
    pub(crate) module: ir::Module,
    /// The innermost statement list that is open.
    pub(crate) code: Vec<Stmt>,
    /// The number of statements so far.
    clock: usize,
    /// The time at which the innermost open loop began.
    pub(crate) loop_start: Option<usize>,
    /// The constructs and calls that are open.
    pub(crate) depth: usize,
    /// By register.
    histories: Vec<History>,
}

#[derive(Default)]
struct History {
    /// When each component was last written.
    written: [usize; 4],
    snapshot_of: Option<Slots>,
}

impl Scalar {
    fn shares_operand(self, other: Self) -> bool {
        match (self, other) {
            (Self::Component(a, _), Self::Component(b, _)) => a == b,
            _ => mem::discriminant(&self) == mem::discriminant(&other),
        }
    }
}

impl Builder {
    pub(crate) fn new(module: ir::Module) -> Self {
        Self { module, code: Vec::new(), clock: 0, loop_start: None, depth: 0, histories: Vec::new() }
    }

    pub(crate) fn finish(mut self) -> ir::Module {
        self.module.functions[0].body = self.code;
        self.module
    }

    pub(crate) fn statements(&self) -> usize {
        self.clock
    }

    pub(crate) fn push(&mut self, stmt: Stmt) {
        self.clock += 1;
        if let Some(Dest { register, mask }) = stmt.dest() {
            mask.components().for_each(|component| self.history(register).written[component] = self.clock);
        }
        self.code.push(stmt);
    }

    pub(crate) fn register(&mut self, width: usize) -> Register {
        self.histories.push(History::default());
        self.module.add_register(width as u8)
    }

    /// The components of as many new registers as it takes to hold `count` scalars.
    pub(crate) fn fresh(&mut self, count: usize) -> Scalars {
        let widths = (0..count).step_by(4).map(|first| (count - first).min(4));
        widths.flat_map(|width| components(self.register(width), width)).collect()
    }

    /// A condition, selector or row.
    pub(crate) fn operand(&self, scalar: Scalar) -> Operand {
        operand([self.forward(scalar); 4], Mask::X)
    }

    /// One operand whose first slots hold `values`, which are one to four.
    pub(crate) fn gather(&mut self, values: &[Scalar]) -> Operand {
        let (mask, mut slots) = place(0..4, values);
        if values.iter().any(|value| !value.shares_operand(values[0])) {
            slots = place(0..4, &self.compute(Op::Copy, &[values])).1;
        }
        operand(slots, mask)
    }

    /// `op` on each component. A list of one scalar is repeated to match the others.
    pub(crate) fn compute(&mut self, op: Op, operands: &[&[Scalar]]) -> Scalars {
        self.compute_with(op, Edges::TOTAL, operands)
    }

    /// `values`, with this fallout where `condition` holds.
    pub(crate) fn mark(&mut self, fallout: Fallout, condition: &[Scalar], values: &[Scalar]) -> Scalars {
        self.compute_with(Op::Select, Edges::at_operands(fallout), &[condition, values, values])
    }

    /// Some value, with this fallout in every lane that gets here.
    pub(crate) fn cause(&mut self, fallout: Fallout) -> Scalar {
        self.mark(fallout, &[Scalar::Constant(u32::MAX)], &[Scalar::Constant(0)])[0]
    }

    /// Makes the behaviour undefined unless `index` is below `length`.
    pub(crate) fn bound(&mut self, index: Scalar, length: u32) {
        if !matches!(index, Scalar::Constant(index) if index < length) {
            let last = Scalar::Constant(length.saturating_sub(1));
            self.compute_with(Op::UMin, Edges::at_operands(Fallout::Undefined), &[&[index], &[last]]);
        }
    }

    pub(crate) fn compute_with(&mut self, op: Op, edges: Edges, operands: &[&[Scalar]]) -> Scalars {
        self.compute_at(op, Widths::WORD, edges, operands)
    }

    pub(crate) fn compute_at(
        &mut self,
        op: Op,
        widths: Widths,
        edges: Edges,
        operands: &[&[Scalar]],
    ) -> Scalars {
        let count = operands.iter().map(|scalars| scalars.len()).max().unwrap_or(0);
        let mut results = Scalars::new();
        for first in (0..count).step_by(4) {
            let width = (count - first).min(4);
            let mut sources = [[Scalar::Unset; 4]; 3];
            for (slots, scalars) in sources.iter_mut().zip(operands) {
                *slots = std::array::from_fn(|slot| scalars[(first + slot).min(scalars.len() - 1)]);
            }
            results.extend(self.compute_vector(op, widths, edges, sources, width));
        }
        results
    }

    pub(crate) fn compute_scalar<const N: usize>(&mut self, op: Op, operands: [Scalar; N]) -> Scalar {
        self.compute(op, &operands.each_ref().map(std::slice::from_ref))[0]
    }

    /// Combines one or more scalars, from the left.
    pub(crate) fn fold(&mut self, op: Op, values: &[Scalar]) -> Scalar {
        values[1..].iter().fold(values[0], |so_far, &next| self.compute_scalar(op, [so_far, next]))
    }

    fn compute_vector(
        &mut self,
        op: Op,
        widths: Widths,
        edges: Edges,
        sources: [Slots; 3],
        width: usize,
    ) -> Scalars {
        let (mut register, mut mask) = (None, Mask(0));
        let results = (0..width).map(|slot| {
            fold(op, sources.map(|slots| slots[slot]))
                .filter(|_| edges == Edges::TOTAL && widths == Widths::WORD)
                .unwrap_or_else(|| {
                    mask.0 |= Mask::only(slot).0;
                    Scalar::Component(*register.get_or_insert_with(|| self.register(width)), slot as u8)
                })
        });
        let results = results.collect();
        if let Some(register) = register {
            self.emit(mask, sources, |mask, args| Stmt::Compute {
                op,
                dest: Dest { register, mask },
                args,
                edges,
                widths,
            });
        }
        results
    }

    /// Copies `values` to `places`, which are components of registers, one register after another.
    pub(crate) fn assign(&mut self, places: &[Scalar], values: &[Scalar]) {
        let mut values = values.iter();
        for run in places.chunk_by(|a, b| a.shares_operand(*b)) {
            let Scalar::Component(register, _) = run[0] else { unreachable!("places are in registers") };
            let components = run.iter().filter_map(|place| match place {
                Scalar::Component(_, component) => Some(usize::from(*component)),
                _ => None,
            });
            let (mask, slots) = place(components, values.by_ref().take(run.len()));
            self.emit(mask, [slots], |mask, [value]| Stmt::copy(Dest { register, mask }, value));
        }
    }

    /// Scalars that keep what `values` hold now, even if their registers are written later.
    pub(crate) fn snapshot(&mut self, values: &[Scalar]) -> Scalars {
        let mut copies = Scalars::new();
        for values in values.chunks(4) {
            let register = self.register(values.len());
            copies.extend(components(register, values.len()));
            self.assign(&copies[copies.len() - values.len()..], values);
            self.history(register).snapshot_of = Some(place(0..4, values).1.map(|value| self.forward(value)));
        }
        copies
    }

    /// `count` components of a row, from the one numbered `first`.
    pub(crate) fn load(&mut self, memory: Memory, row: Scalar, first: usize, count: usize) -> Scalars {
        let dest = Dest { register: self.register(count), mask: Mask::first(count as u8) };
        let swizzle = Swizzle(std::array::from_fn(|slot| (first + slot.min(count - 1)) as u8));
        self.push(Stmt::Load { dest, memory, row: self.operand(row), swizzle });
        components(dest.register, count).collect()
    }

    pub(crate) fn store(&mut self, memory: Memory, row: Scalar, first: usize, values: &[Scalar]) {
        self.store_at(memory, row, first..4, values);
    }

    /// Stores to components that need not be adjacent.
    pub(crate) fn store_at(
        &mut self,
        memory: Memory,
        row: Scalar,
        components: impl Iterator<Item = usize>,
        values: &[Scalar],
    ) {
        let (row, (mask, slots)) = (self.operand(row), place(components, values));
        self.emit(mask, [slots], |mask, [value]| Stmt::Store { memory, row, mask, value });
    }

    /// The first `width` components of the result.
    pub(crate) fn access(
        &mut self,
        access: Access,
        resource: Handle,
        sampler: Option<Handle>,
        operands: &[(Role, &[Scalar])],
        width: usize,
    ) -> Scalars {
        let argument = |&(role, values): &(Role, &[Scalar])| Argument {
            role,
            operand: self.gather(values),
            width: values.len() as u8,
        };
        let arguments = operands.iter().map(argument).collect();
        let dest =
            (width > 0).then(|| Dest { register: self.register(width), mask: Mask::first(width as u8) });
        let it = Use { access, resource, sampler, arguments, dest, swizzle: Swizzle::IDENTITY };
        self.push(Stmt::Access(Box::new(it)));
        dest.into_iter().flat_map(|dest| components(dest.register, width)).collect()
    }

    /// The component of `vector` at `index`, which must have one.
    pub(crate) fn pick(&mut self, vector: &[Scalar], index: Scalar) -> Scalar {
        self.bound(index, vector.len() as u32);
        vector.iter().zip(0..).fold(Scalar::Unset, |otherwise, (&component, number)| {
            let is_picked = self.compute_scalar(Op::Eq, [index, Scalar::Constant(number)]);
            self.compute_scalar(Op::Select, [is_picked, component, otherwise])
        })
    }

    /// Pushes a statement for each group of the components in `mask` that can share their operands.
    fn emit<const N: usize>(
        &mut self,
        mut mask: Mask,
        sources: [Slots; N],
        statement: impl Fn(Mask, [Operand; N]) -> Stmt,
    ) {
        while let Some(first) = mask.components().next() {
            // One group may overwrite what the next one's snapshot is of, so look again each time.
            let sources = sources.map(|slots| slots.map(|scalar| self.forward(scalar)));
            let fits = |&slot: &usize| sources.iter().all(|slots| slots[slot].shares_operand(slots[first]));
            let group = Mask(mask.components().filter(fits).map(|slot| Mask::only(slot).0).sum());
            self.push(statement(group, sources.map(|slots| operand(slots, group))));
            mask = mask.without(group);
        }
    }

    /// What `scalar` is a snapshot of, if that cannot have changed; otherwise `scalar` itself.
    ///
    /// A snapshot is taken on every path to its uses. So only the statements since then can come between the two,
    /// unless a loop has begun meanwhile, whose later statements are not known yet.
    fn forward(&self, scalar: Scalar) -> Scalar {
        let Scalar::Component(register, component) = scalar else { return scalar };
        let written = |register: Register, component: u8| {
            self.histories[register.0 as usize].written[usize::from(component)]
        };
        let taken = written(register, component);
        match self.histories[register.0 as usize].snapshot_of.map(|slots| slots[usize::from(component)]) {
            Some(Scalar::Component(register, component))
                if written(register, component) > taken || self.loop_start >= Some(taken) =>
            {
                scalar
            }
            original => original.unwrap_or(scalar),
        }
    }

    fn history(&mut self, register: Register) -> &mut History {
        &mut self.histories[register.0 as usize]
    }
}

pub(crate) fn components(register: Register, width: usize) -> impl Iterator<Item = Scalar> {
    (0..width as u8).map(move |component| Scalar::Component(register, component))
}

/// Puts `values` in the slots with these numbers.
fn place<'a>(
    numbers: impl Iterator<Item = usize>,
    values: impl IntoIterator<Item = &'a Scalar>,
) -> (Mask, Slots) {
    let (mut mask, mut slots) = (Mask(0), [Scalar::Unset; 4]);
    for (slot, &value) in numbers.zip(values) {
        mask.0 |= Mask::only(slot).0;
        slots[slot] = value;
    }
    (mask, slots)
}

/// The operand for the slots in `group`, which share one. The other slots repeat the first of those.
fn operand(slots: Slots, group: Mask) -> Operand {
    let first = slots[group.0.trailing_zeros() as usize];
    let words = std::array::from_fn(|slot| match if group.contains(slot) { slots[slot] } else { first } {
        Scalar::Component(_, component) => component.into(),
        Scalar::Constant(word) => word,
        Scalar::Unset => 0,
    });
    match first {
        Scalar::Component(register, _) => Operand::Register(register, Swizzle(words.map(|word| word as u8))),
        Scalar::Constant(_) => Operand::Constant(words),
        Scalar::Unset => Operand::Unset,
    }
}

/// Keeps constant addresses constant. Only a choice may drop an operand, since it may be poison.
fn fold(op: Op, operands: [Scalar; 3]) -> Option<Scalar> {
    use Scalar::Constant;
    let truth = |holds| Constant(if holds { u32::MAX } else { 0 });
    Some(match (op, operands) {
        (Op::Add | Op::Or, [Constant(0), other, _] | [other, Constant(0), _]) => other,
        (Op::Mul, [Constant(1), other, _] | [other, Constant(1), _]) => other,
        (Op::Add, [Constant(a), Constant(b), _]) => Constant(a.wrapping_add(b)),
        (Op::Or, [Constant(a), Constant(b), _]) => Constant(a | b),
        (Op::Mul, [Constant(a), Constant(b), _]) => Constant(a.wrapping_mul(b)),
        (Op::Eq, [Constant(a), Constant(b), _]) => truth(a == b),
        (Op::UGe, [Constant(a), Constant(b), _]) => truth(a >= b),
        (Op::Select, [Constant(0), _, otherwise]) => otherwise,
        (Op::Select, [Constant(_), then, _]) => then,
        _ => return None,
    })
}
