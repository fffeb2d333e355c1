//! The ways a loop can count: a start, a test and a step that together allow a bounded number of trips.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{
    self, Add, BitAnd, Greater, GreaterEqual, Less, LessEqual, Multiply, NotEqual, ShiftLeft, ShiftRight,
    Subtract,
};
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Literal, Step, TypeName};

use crate::generator::Generator;
use crate::tree::{self, binary, number, uint};
use crate::types::{Ty, UINT};
use crate::{Feature, sized};

/// A loop goes on while `counter comparison limit` holds, and each trip does `counter op= amount`.
pub(crate) struct Count {
    pub(crate) scalar: Scalar,
    pub(crate) start: Expr,
    pub(crate) comparison: BinaryOp,
    pub(crate) limit: Expr,
    pub(crate) op: BinaryOp,
    pub(crate) amount: u32,

    /// The start and the limit are literals.
    pub(crate) is_constant: bool,
    /// The counter lies between zero and this when the test passes.
    pub(crate) at_most: Option<u32>,
}

impl Count {
    /// Whether the loop still ends if the counter rises by more than its step.
    pub(crate) fn is_raisable(&self) -> bool {
        self.op == Add && matches!(self.comparison, Less | LessEqual) && self.scalar != Scalar::Float
    }

    /// Whether the counter itself can stand as the condition.
    pub(crate) fn ends_at_zero(&self) -> bool {
        let is_zero =
            matches!(self.limit.kind, ExprKind::Literal(Literal::Uint(0) | Literal::Int { value: 0, .. }));
        self.comparison == NotEqual && is_zero
    }

    pub(crate) fn is_unit_step(&self) -> bool {
        self.amount == 1 && matches!(self.op, Add | Subtract)
    }

    /// `++` or `--`, for a unit step.
    pub(crate) fn unit_step(&self, counter: Expr, postfix: bool) -> Expr {
        let step = match (self.op, postfix) {
            (Add, true) => Step::PostIncrement,
            (Add, false) => Step::PreIncrement,
            (_, true) => Step::PostDecrement,
            (_, false) => Step::PreDecrement,
        };
        ExprKind::Step(step, Box::new(counter)).into()
    }
}

/// How many trips a loop may make.
#[derive(Clone, Copy)]
pub(crate) struct Trips {
    pub(crate) most: u32,
    /// One if the counter steps before it is first tested, so that it cannot step over its limit.
    pub(crate) least: u32,
    pub(crate) must_be_constant: bool,
}

impl Generator<'_> {
    pub(crate) fn count(&mut self, trips: Trips) -> Count {
        let scalar = self.integer_scalar();
        let is_free = !trips.must_be_constant && self.dialect.mixes_widths();
        if let Some(sized) = self.sized_scalar(30).filter(|&it| sized::wraps(it) && is_free) {
            let count = if self.uses(Feature::OddCounters, 40) {
                self.count_down(sized, trips)
            } else {
                self.count_up(sized, trips)
            };
            // Not every compiler can unroll on such a counter.
            return Count { is_constant: false, ..count };
        }
        let form = if self.uses(Feature::OddCounters, 55) { self.choices.between(1, 8) } else { 0 };
        match form {
            1..4 => self.count_down(scalar, trips),
            4 => self.count_in_strides(scalar, trips.most),
            5 => self.count_around(trips.most),
            6 | 7 if trips.most > 0 => self.count_bits(trips),
            8 if self.has(Feature::Floats) => {
                let (start, limit) = (tree::float(-0.5), tree::float(trips.most as f32 - 0.75));
                Count { start, limit, ..plain(Scalar::Float, trips.most) }
            }
            _ => self.count_up(scalar, trips),
        }
    }

    fn count_up(&mut self, scalar: Scalar, trips: Trips) -> Count {
        let mut count = Count { at_most: trips.most.checked_sub(1), ..plain(scalar, trips.most) };
        let mut is_steady = true;
        if let Some((bound, steady)) = self.run_time_bound(scalar, trips) {
            (count.limit, count.is_constant, is_steady) = (bound, false, steady);
        }
        match self.choices.below(6) {
            4 => {
                Count { start: number(scalar, 1), comparison: LessEqual, at_most: Some(trips.most), ..count }
            }
            5 if is_steady => Count { comparison: NotEqual, ..count },
            _ => count,
        }
    }

    fn count_down(&mut self, scalar: Scalar, trips: Trips) -> Count {
        let bound = self.run_time_bound(scalar, trips);

        let is_constant = bound.is_none();
        let start = bound.map_or_else(|| number(scalar, trips.most), |(bound, _)| bound);
        let (comparison, limit) = self.choices.pick(&[(Greater, 0), (NotEqual, 0), (GreaterEqual, 1)]);
        let limit = number(scalar, limit);
        Count {
            scalar,
            start,
            comparison,
            limit,
            op: Subtract,
            amount: 1,
            is_constant,
            at_most: Some(trips.most),
        }
    }

    /// Counts across zero or from an offset, and may stop short of the limit.
    fn count_in_strides(&mut self, scalar: Scalar, trips: u32) -> Count {
        let amount = self.choices.between(1, 4);
        let low = self.choices.below(8).wrapping_sub(if scalar == Scalar::Int { 6 } else { 0 });
        let high = low.wrapping_add((trips * amount).saturating_sub(self.choices.below(amount)));
        let (low, high) = (number(scalar, low), number(scalar, high));
        if scalar == Scalar::Int && self.choices.chance(50) {
            Count {
                start: high,
                comparison: Greater,
                limit: low,
                op: Subtract,
                amount,
                ..plain(scalar, trips)
            }
        } else {
            Count { start: low, limit: high, amount, ..plain(scalar, trips) }
        }
    }

    /// A `uint` that wraps around, or crosses the point where an `int` would.
    fn count_around(&mut self, trips: u32) -> Count {
        let plain = plain(Scalar::Uint, trips);
        let start =
            self.choices.pick(&[0u32, 0, 1 << 31]).wrapping_sub(self.choices.between(1, trips.max(1)));
        match self.choices.below(2) {
            0 if trips > 0 => Count { start: uint(trips - 1), op: Subtract, ..plain },
            _ => Count {
                start: uint(start),
                comparison: NotEqual,
                limit: uint(start.wrapping_add(trips)),
                ..plain
            },
        }
    }

    /// A bit that moves up to a limit, or a word that is shifted out.
    fn count_bits(&mut self, trips: Trips) -> Count {
        let plain = plain(Scalar::Uint, trips.most);
        let top = 1 << (trips.most - 1);
        if self.choices.chance(50) {
            let (op, amount) = self.choices.pick(&[(ShiftLeft, 1), (Multiply, 2)]);
            return Count { start: uint(1), comparison: LessEqual, limit: uint(top), op, amount, ..plain };
        }
        let is_constant = trips.must_be_constant || !self.uses(Feature::LaneBounds, 70);
        let start =
            if is_constant { uint(top) } else { binary(BitAnd, self.varying_operand(), uint(2 * top - 1)) };
        Count { start, comparison: NotEqual, limit: uint(0), op: ShiftRight, is_constant, ..plain }
    }

    /// A trip count that the compiler cannot know, and whether it is the same each time it is computed.
    fn run_time_bound(&mut self, scalar: Scalar, trips: Trips) -> Option<(Expr, bool)> {
        let least = if self.choices.chance(40) { 1 } else { trips.least };
        if trips.must_be_constant || trips.most <= least {
            return None;
        }
        let (word, steady) = match self.choices.below(8) {
            1 if self.has(Feature::ResourceLoad) && self.can_load(UINT) => (self.load(UINT), false),
            2..4 if self.has(Feature::UniformBounds) => (self.uniform_word(), true),
            4 | 5 if self.has(Feature::LaneBounds) => {
                (binary(ShiftRight, self.read(self.frame.lane), uint(self.choices.below(4))), true)
            }
            6 | 7 if self.has(Feature::LaneBounds) && self.has(Feature::HeaderEffects) => {
                (self.varying_operand(), false)
            }
            _ => return None,
        };
        let mut bound = self.confine(word, Scalar::Uint, trips.most - least);
        if least > 0 {
            bound = binary(Add, bound, uint(least));
        }
        Some((
            if scalar == Scalar::Uint { bound } else { tree::cast(TypeName::Scalar(scalar), bound) },
            steady,
        ))
    }

    /// The expression that moves `counter` on, in one of its spellings.
    pub(crate) fn step(&mut self, count: &Count, counter: Expr, may_vary: bool) -> Expr {
        let mut amount = number(count.scalar, count.amount);
        if may_vary {
            amount = binary(Add, amount, self.bounded(Ty::Numeric(count.scalar, 1), 1));
        }
        match self.choices.below(6) {
            form @ 0..4 if count.is_unit_step() && !may_vary => count.unit_step(counter, form < 3),
            4 => tree::assign(counter.clone(), binary(count.op, counter, amount)),
            _ => tree::compound(count.op, counter, amount),
        }
    }
}

/// From zero up to `trips`.
fn plain(scalar: Scalar, trips: u32) -> Count {
    let (start, limit) = (number(scalar, 0), number(scalar, trips));
    Count { scalar, start, comparison: Less, limit, op: Add, amount: 1, is_constant: true, at_most: None }
}
