//! Makes mistakes visible: each function hashes its path and its variables, and the hashes are the output.
//!
//! A hash is only ever multiplied by an odd number and added to, so it never forgets a difference.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Stmt, StmtKind};

use crate::entry::TARGET;
use crate::generator::{Exit, Generator};
use crate::resource::own_result;
use crate::scope::{Slot, bit, members};
use crate::tree::{self, binary, name, uint};
use crate::types::{FIELDS, Shape, Ty, UINT, UINT4};
use crate::{Feature, float, sized};

/// The most values that one statement adds to a hash.
const TERMS: usize = 6;

impl Generator<'_> {
    pub(crate) fn trace_statement(&mut self, block: &mut Vec<Stmt>) {
        let trace = self.full(3, Self::trace);
        self.emit(block, tree::run(trace));
    }

    /// Adds any value to the hash, which must be writable.
    pub(crate) fn trace(&mut self) -> Expr {
        let whole = self.hash_type() == UINT4 && self.uses(Feature::Vectors, 25);
        let hash = if whole { self.read(self.frame.hash) } else { self.hash_word() };
        let value = if self.choices.chance(75) {
            let ty = if whole { UINT4 } else { UINT };
            self.expression(ty)
        } else {
            uint(self.choices.between(1, 60))
        };
        self.scope.note_write(self.frame.hash);
        mix(hash, value)
    }

    /// Adds a `uint` that is built once the hash has been read.
    pub(crate) fn trace_value(&mut self, build: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let (hash, value) = (self.hash_word(), build(self));
        self.scope.note_write(self.frame.hash);
        mix(hash, value)
    }

    pub(crate) fn hash_type(&self) -> Ty {
        self.scope.variables[self.frame.hash].ty
    }

    /// One `uint` of the hash.
    pub(crate) fn hash_word(&mut self) -> Expr {
        let hash = self.read(self.frame.hash);
        if self.hash_type() == UINT { hash } else { tree::swizzle(hash, [self.choices.below(4) as u8]) }
    }

    /// False within a [`constant`](Self::constant) operand.
    pub(crate) fn is_run_time(&self) -> bool {
        self.scope.can_read(self.globals.uniforms)
    }

    /// A `uint` that differs between lanes, where one may be read.
    pub(crate) fn varying_word(&mut self) -> Expr {
        if !self.is_run_time() {
            self.literal(UINT)
        } else if self.choices.chance(75) && self.scope.can_read(self.frame.hash) {
            self.hash_word()
        } else {
            self.read(self.frame.lane)
        }
    }

    /// Hashes the variables from `first` on, whose lives are about to end.
    pub(crate) fn hash_variables(&mut self, first: Slot, block: &mut Vec<Stmt>) {
        let special = self.globals.hash.map_or(0, bit) | self.globals.packed.map_or(0, bit);
        let mut set = (self.scope.assignable | special) & self.scope.readable();
        set &= !(bit(first) - 1) & !bit(self.frame.hash) & !self.scope.resources;
        let mut leaves = Vec::new();
        for slot in members(set) {
            let variable = self.read(slot);
            self.collect_leaves(variable, self.scope.variables[slot].ty, &mut leaves);
        }
        let terms = if self.hash_type() == UINT { words(leaves) } else { rows(leaves) };
        let per_statement = if self.hash_type() == UINT { TERMS } else { TERMS / 3 };
        let mut terms = terms.into_iter().peekable();
        while terms.peek().is_some() {
            let weighted = terms.by_ref().take(per_statement).zip((1..).step_by(2)).map(|(term, weight)| {
                if weight == 1 { term } else { binary(BinaryOp::Multiply, term, uint(weight)) }
            });
            let hash = self.read(self.frame.hash);
            let sum = weighted.fold(scaled(hash.clone()), |sum, term| binary(BinaryOp::Add, sum, term));
            self.scope.note_write(self.frame.hash);
            self.emit(block, tree::run(tree::assign(hash, sum)));
        }
        self.scope.pending = Default::default();
    }

    /// Lists the scalars and vectors within a value as integers, each with its width.
    fn collect_leaves(&self, value: Expr, ty: Ty, leaves: &mut Vec<(Expr, u8)>) {
        match ty {
            Ty::Numeric(Scalar::Float, width) => leaves.push((float::to_grid_steps(value, width), width)),
            Ty::Numeric(Scalar::Bool, width) => {
                leaves.push((tree::construct(Scalar::Uint, width, [value]), width))
            }
            Ty::Numeric(Scalar::Int | Scalar::Uint, width) => leaves.push((value, width)),
            Ty::Numeric(scalar, width) => {
                leaves.extend(sized::words(value, scalar, width).into_iter().map(|word| (word, width)))
            }
            Ty::Aggregate(index) => match self.types.shape(index) {
                Shape::Array { element, length } => (0..length as i32).for_each(|position| {
                    self.collect_leaves(tree::index(value.clone(), tree::int(position)), element, leaves);
                }),
                Shape::Struct { fields, count } => {
                    FIELDS.iter().zip(&fields[..count]).for_each(|(&field, &ty)| {
                        self.collect_leaves(tree::member(value.clone(), field), ty, leaves);
                    })
                }
            },
        }
    }

    /// Returns from the current function with a result that depends on its hash.
    pub(crate) fn leave(&mut self, block: &mut Vec<Stmt>) {
        self.level_twins(block);
        let hidden = self.scope.hidden;
        self.scope.hidden |= self.twins();
        if self.frame.calls == 0 {
            self.globals.outputs.clone().into_iter().for_each(|output| self.emit(block, tree::run(output)));
        }
        let result = match self.frame.exit {
            Exit::Void => None,
            Exit::Value(ty) => Some(self.full(2, |generator| generator.result(ty))),
            Exit::Target => Some(self.output()),
            Exit::TargetParameter => {
                self.emit(block, tree::run(tree::assign(name(TARGET), self.output())));
                None
            }
            Exit::Buffer => {
                // What has been stored there must not be lost.
                let op = self.has(Feature::BufferAccess).then_some(BinaryOp::Add);
                self.emit(
                    block,
                    tree::run(ExprKind::Assign(op, Box::new(own_result()), Box::new(self.output())).into()),
                );
                None
            }
        };
        self.scope.hidden = hidden;
        self.budget.unflattenable += 1;
        self.emit(block, StmtKind::Return(result).into());
    }

    fn output(&self) -> Expr {
        match self.globals.hash {
            Some(_) if self.frame.blocks > 0 => binary(BinaryOp::Add, name("h"), name("t")),
            _ => name("h"),
        }
    }

    fn result(&mut self, ty: Ty) -> Expr {
        if !ty.is_integer() {
            return self.converted(ty);
        }
        let hash = self.hash_word();
        let plain = ty == UINT || self.uses(Feature::ImplicitConversions, 50);
        let hash = if plain { hash } else { tree::cast(self.types.name(ty), hash) };
        if !self.choices.chance(60) {
            return hash;
        }
        let value = self.expression(ty);
        if plain { binary(BinaryOp::Add, hash, value) } else { self.operate(BinaryOp::Add, hash, value, ty) }
    }
}

fn scaled(hash: Expr) -> Expr {
    binary(BinaryOp::Multiply, hash, uint(31))
}

fn mix(hash: Expr, value: Expr) -> Expr {
    tree::assign(hash.clone(), binary(BinaryOp::Add, scaled(hash), value))
}

/// Splits vectors into their components.
fn words(leaves: Vec<(Expr, u8)>) -> Vec<Expr> {
    let mut words = Vec::with_capacity(leaves.len());
    for (leaf, width) in leaves {
        match width {
            1 => words.push(leaf),
            _ => words.extend((0..width).map(|component| tree::swizzle(leaf.clone(), [component]))),
        }
    }
    words
}

/// Packs scalars and vectors into `uint4`s.
fn rows(leaves: Vec<(Expr, u8)>) -> Vec<Expr> {
    let mut rows: Vec<(Vec<Expr>, u8)> = Vec::new();
    for (leaf, width) in leaves {
        match rows.iter_mut().find(|(_, used)| used + width <= 4) {
            Some((row, used)) => {
                row.push(leaf);
                *used += width;
            }
            None => rows.push((vec![leaf], width)),
        }
    }
    let finish = |(mut row, used): (Vec<Expr>, u8)| {
        if row.len() == 1 && matches!(used, 1 | 4) {
            return row.remove(0);
        }
        row.extend((used..4).map(|_| uint(0)));
        tree::construct(Scalar::Uint, 4, row)
    };
    rows.into_iter().map(finish).collect()
}
