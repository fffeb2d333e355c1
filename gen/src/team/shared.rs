//! Shared memory, barriers and atomics.
//!
//! Anywhere in the shader, a thread may use its own element of `tile`, and may change a *tally* by the one operation that
//! it has, which leaves the same in any order. Only between two barriers at the top level does it read anything else.

use hlslsmith_hlsl::syntax::BinaryOp::{
    Add, BitAnd, BitXor, GreaterEqual, Less, Multiply, Remainder, ShiftLeft, Subtract,
};
use hlslsmith_hlsl::syntax::{Declarator, Expr, Modifier, Name, Stmt, StmtKind, TypeName};
use hlslsmith_hlsl::{Given, ResourceKind, Scalar, StageKind, Usage};
use hlslsmith_machine::{Class, Dimension, Shape};

use crate::Feature;
use crate::generator::Generator;
use crate::tree::{self, binary, call, name, uint};
use crate::types::{Ty, UINT};

const TILE: &str = "tile";
/// The words of a tally. No group has fewer threads.
const WORDS: u32 = 4;
const OPERATIONS: [&str; 7] = [
    "InterlockedAdd",
    "InterlockedAdd",
    "InterlockedMin",
    "InterlockedMax",
    "InterlockedXor",
    "InterlockedOr",
    "InterlockedAnd",
];

#[derive(Clone)]
pub(super) struct Tally {
    name: Name,
    shape: Shape,
    scalar: Scalar,
    operation: &'static str,
}

fn barrier(name: &str) -> Stmt {
    tree::run(call(name, []))
}

fn tile(index: Expr) -> Expr {
    tree::index(name(TILE), index)
}

impl Generator<'_> {
    pub(crate) fn define_team_memory(&mut self, stage: StageKind) {
        if let Some(threads) = self.team.group {
            self.define_shared(TILE.into(), Scalar::Uint, threads);
            self.define_tally(Shape::Shared);
        }
        if self.has(Feature::Atomics) && stage != StageKind::Vertex && !self.team.has_quads {
            let plane = Shape::Texels { dimension: Dimension::Plane, is_layered: false };
            let raw = if self.has(Feature::RawAtomics) { Shape::Raw } else { Shape::Structured };
            let shape = self.choices.pick(&[Shape::Structured, raw, Shape::TYPED_BUFFER, plane]);
            self.define_tally(shape);
        }
    }

    fn define_shared(&mut self, name: Name, scalar: Scalar, length: u32) {
        let declarator =
            Declarator { dimensions: vec![Some(tree::int(length as i32))], ..tree::declarator(name) };
        self.add_global(&[Modifier::GroupShared], TypeName::Scalar(scalar), vec![declarator]);
    }

    fn define_tally(&mut self, shape: Shape) {
        let (name, operation) = (self.fresh_name('z'), self.choices.pick(&OPERATIONS));
        // A sum of `int`s might overflow.
        let scalar = if operation == OPERATIONS[0] || shape == Shape::Raw {
            Scalar::Uint
        } else {
            self.integer_scalar()
        };
        if shape == Shape::Shared {
            self.define_shared(name.clone(), scalar, WORDS);
        } else {
            let kind = ResourceKind { shape, usage: Usage::ReadWrite };
            let declarator = Declarator {
                registers: vec![self.register(Class::Write, 1)],
                ..tree::declarator(name.clone())
            };
            self.add_global(
                &[],
                TypeName::resource(kind, kind.has_element().then_some(TypeName::Scalar(scalar))),
                vec![declarator],
            );
            let size = vec![WORDS; shape.coordinates().into()];
            self.header.contents.push(Given { name: name.to_string(), size, ..Given::default() });
        }
        self.team.tallies.push(Tally { name, shape, scalar, operation });
    }

    /// The thread's number in its group.
    fn thread(&mut self) -> Expr {
        let (lane, threads) = (self.read(self.frame.lane), self.team.group.unwrap_or(1));
        if threads == self.globals.lanes { lane } else { binary(Remainder, lane, uint(threads)) }
    }

    /// Sets all shared memory, as the entry point starts.
    pub(crate) fn start_group(&mut self, body: &mut Vec<Stmt>) {
        let Some(tally) = self.team.group.and(self.team.tallies.first().cloned()) else { return };
        let (thread, word) = self.full(0, |generator| (generator.thread(), generator.hash_word()));
        let first = tree::assign(
            tree::index(name(tally.name), thread.clone()),
            tree::cast(TypeName::Scalar(tally.scalar), word.clone()),
        );
        self.emit(body, tree::run(tree::assign(tile(thread.clone()), word)));
        self.emit(body, tree::when(binary(Less, thread, uint(WORDS)), tree::run(first)));
        self.emit(body, barrier("GroupMemoryBarrierWithGroupSync"));
    }

    pub(crate) fn can_use_memory(&self) -> bool {
        !self.team.tallies.is_empty() && self.may_meet()
    }

    /// What may stand anywhere.
    pub(crate) fn memory_statement(&mut self, block: &mut Vec<Stmt>) {
        let statement = match self.choices.below(8) {
            0..2 if self.team.group.is_some() && self.is_at_top() => return self.group_statement(block),
            2 if self.team.group.is_some() => self.own_atomic(),
            3 if self.team.group.is_some() => self.traced(0, Self::own_element),
            4 if self.team.group.is_some() => {
                let op = self.choices.pick(&[Add, BitXor]);
                tree::run(self.full(2, |generator| {
                    let value = generator.pure(Self::varying_operand);
                    tree::compound(op, generator.own_element(), value)
                }))
            }
            _ => tree::run(self.full(2, Self::tally)),
        };
        self.emit(block, statement);
    }

    fn own_element(&mut self) -> Expr {
        self.note_meeting();
        tile(self.thread())
    }

    /// No other thread changes the element, so the old value is known.
    fn own_atomic(&mut self) -> Stmt {
        let (old, function) = (
            self.fresh_name('y'),
            self.choices.pick(&[
                "InterlockedExchange",
                "InterlockedCompareExchange",
                "InterlockedAdd",
                "InterlockedMax",
            ]),
        );
        let update = self.full(1, |generator| {
            let value = generator.pure(Self::varying_operand);
            let reference = (function == "InterlockedCompareExchange")
                .then(|| binary(BitAnd, generator.own_element(), uint(!1)));
            call(
                function,
                [Some(generator.own_element()), reference, Some(value), Some(name(old.clone()))]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>(),
            )
        });
        let declaration =
            tree::declaration(&[], TypeName::Scalar(Scalar::Uint), [tree::declarator(old.clone())]);
        self.budget.lines += 3;
        StmtKind::Block(vec![
            StmtKind::Declaration(declaration).into(),
            tree::run(update),
            self.traced(0, |_| name(old)),
        ])
        .into()
    }

    fn tally(&mut self) -> Expr {
        let Tally { name: own, shape, scalar, operation } =
            self.team.tallies[self.choices.below(self.team.tallies.len() as u32) as usize].clone();
        let (index, value) = self.pure(|generator| (generator.varying_word(), generator.varying_operand()));
        let (index, value) = (
            binary(BitAnd, index, uint(WORDS - 1)),
            tree::cast(self.types.name(Ty::Numeric(scalar, 1)), value),
        );
        self.note_meeting();
        match (shape, shape.coordinates()) {
            (Shape::Raw, _) => tree::method(name(own), operation, [binary(Multiply, index, uint(4)), value]),
            (_, 1) => call(operation, [tree::index(name(own), index), value]),
            _ => call(
                operation,
                [tree::index(name(own), tree::construct(Scalar::Uint, 2, [index, uint(1)])), value],
            ),
        }
    }

    /// Reads what other threads have left, at the top level.
    pub(super) fn group_statement(&mut self, block: &mut Vec<Stmt>) {
        let (threads, tally) = (self.team.group.unwrap_or(1), self.team.tallies[0].clone());
        let (thread, sync) = (
            self.full(0, Self::thread),
            self.choices.pick(&[
                "GroupMemoryBarrierWithGroupSync",
                "GroupMemoryBarrierWithGroupSync",
                "AllMemoryBarrierWithGroupSync",
            ]),
        );
        if self.choices.chance(35) && self.has_room_for_loops() {
            block.push(self.scan(&thread, threads, sync));
        }
        let other = binary(
            Remainder,
            binary(Add, thread.clone(), uint(self.choices.between(1, threads.min(60) - 1))),
            uint(threads),
        );
        let total = tree::index(name(tally.name), binary(BitAnd, thread, uint(WORDS - 1)));
        let read =
            self.traced(0, |_| binary(Add, tile(other), tree::cast(TypeName::Scalar(Scalar::Uint), total)));
        self.budget.lines += 2;
        block.extend([barrier(sync), read, barrier(sync)]);
    }

    /// Each element becomes the sum of those up to it.
    fn scan(&mut self, thread: &Expr, threads: u32, sync: &str) -> Stmt {
        let (step, earlier) = (self.fresh_name('y'), self.fresh_name('y'));
        let read =
            tree::assign(name(earlier.clone()), tile(binary(Subtract, thread.clone(), name(step.clone()))));
        let body = vec![
            self.define(&earlier, UINT, uint(0)),
            barrier(sync),
            tree::when(binary(GreaterEqual, thread.clone(), name(step.clone())), tree::run(read)),
            barrier(sync),
            tree::run(tree::compound(Add, tile(thread.clone()), name(earlier))),
        ];
        self.budget.lines += 7;
        StmtKind::For {
            init: Some(Box::new(self.define(&step, UINT, uint(1)))),
            condition: Some(binary(Less, name(step.clone()), uint(threads))),
            iterator: Some(tree::compound(ShiftLeft, name(step), uint(1))),
            body: Box::new(StmtKind::Block(body).into()),
        }
        .into()
    }
}
