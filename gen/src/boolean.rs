//! Conditions, built so that both outcomes happen in some lane.
//!
//! Two arbitrary integers nearly always compare the same way. So most tests look at a few bits of a value that
//! differs between lanes, or at a loop's counter.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{
    self, Add, And, BitAnd, BitOr, BitXor, Equal, Greater, GreaterEqual, Less, LessEqual, NotEqual, Or,
    Remainder,
};
use hlslsmith_hlsl::syntax::{Expr, UnaryOp};

use crate::Feature;
use crate::generator::Generator;
use crate::scope::members;
use crate::tree::{self, binary, number, uint};
use crate::types::{BOOL, Ty, UINT};

pub(crate) const COMPARISONS: &[BinaryOp] = &[Less, Greater, LessEqual, GreaterEqual, Equal, NotEqual];

impl Generator<'_> {
    /// What a branch tests: a `bool`, or a number that stands for one.
    pub(crate) fn condition(&mut self) -> Expr {
        match self.choices.below(16) {
            15 if self.has(Feature::ConstantConditions) => self.constant_condition(),
            14 if self.has(Feature::ImplicitConversions) => {
                binary(BitAnd, self.varying_operand(), uint(self.choices.pick(&[1, 2, 3, 4, 8])))
            }
            13 if self.has(Feature::Floats) && self.has(Feature::ImplicitConversions) => {
                self.exact_float(BOOL.with_scalar(Scalar::Float))
            }
            11..14 => self.counter_test().unwrap_or_else(|| self.lane_test(BOOL)),
            6..11 if self.budget.operators > 0 => self.expression(BOOL),
            _ => self.lane_test(BOOL),
        }
    }

    fn constant_condition(&mut self) -> Expr {
        let op = self.choices.pick(COMPARISONS);
        match self.choices.below(3) {
            0 => self.literal(BOOL),
            1 => binary(op, self.literal(UINT), self.literal(UINT)),
            _ => {
                let value = self.pure(|generator| generator.variable(UINT));
                binary(op, value.clone(), value)
            }
        }
    }

    pub(crate) fn related_comparisons(&mut self, _: Ty) -> Expr {
        let ty = Ty::Numeric(self.integer_scalar(), 1);
        let pair = [(); 2].map(|()| self.pure(|generator| generator.bounded(ty, 3)));
        let compare = |generator: &mut Self| {
            let first = generator.choices.below(2) as usize;
            binary(generator.choices.pick(COMPARISONS), pair[first].clone(), pair[1 - first].clone())
        };
        let first = compare(self);
        (0..self.choices.between(1, 2))
            .fold(first, |all, _| binary(self.choices.pick(&[And, Or]), all, compare(self)))
    }

    fn counter_test(&mut self) -> Option<Expr> {
        let counters =
            members(self.scope.readable()).filter(|&slot| self.scope.variables[slot].at_most > Some(0));
        let slot = self.choices.among(counters)?;
        let (scalar, most) = (self.scope.variables[slot].ty.scalar(), self.scope.variables[slot].at_most?);
        let op = self.choices.pick(&[Equal, NotEqual, Less, GreaterEqual]);
        Some(binary(op, self.read(slot), number(scalar, self.choices.between(1, most))))
    }

    /// A `uint` that differs between lanes, with any expression added to it.
    pub(crate) fn varying_operand(&mut self) -> Expr {
        if self.budget.operators == 0 || !self.choices.chance(55) {
            return self.varying_word();
        }
        let operand = self.expression(UINT);
        binary(Add, operand, self.varying_word())
    }

    /// True in a quarter to three quarters of the lanes.
    pub(crate) fn lane_test(&mut self, _: Ty) -> Expr {
        let operand = self.varying_operand();
        let (op, modulus, comparison, pivot) = match self.choices.below(4) {
            0 | 1 => (BitAnd, 1 << self.choices.below(6), self.choices.pick(&[NotEqual, Equal]), 0),
            2 => (Remainder, 3, self.choices.pick(&[Equal, NotEqual]), self.choices.below(3)),
            _ => (BitAnd, 7, self.choices.pick(&COMPARISONS[..4]), self.choices.between(2, 5)),
        };
        binary(comparison, binary(op, operand, uint(modulus)), uint(pivot))
    }

    /// True in few lanes, so that a jump behind it leaves work for the code that follows.
    pub(crate) fn unlikely_condition(&mut self) -> Expr {
        let operand = self.varying_operand();
        let modulus = self.choices.pick(&[5, 7, 11]);
        binary(Equal, binary(Remainder, operand, uint(modulus)), uint(self.choices.below(modulus)))
    }

    pub(crate) fn likely_condition(&mut self) -> Expr {
        tree::unary(UnaryOp::Not, self.unlikely_condition())
    }

    pub(crate) fn comparison(&mut self, ty: Ty) -> Expr {
        let op = self.choices.pick(COMPARISONS);
        let operand = ty.with_scalar(self.any_scalar());
        let (left, right) = match operand.scalar() {
            Scalar::Float => self.exact_floats(operand),
            Scalar::Bool if self.budget.operators > 0 => {
                self.budget.operators -= 1;
                let op = if self.has(Feature::BoolArithmetic) {
                    op
                } else {
                    self.choices.pick(&[Equal, NotEqual])
                };
                return binary(op, self.expression(operand), self.expression(operand));
            }
            Scalar::Int | Scalar::Uint if self.choices.chance(35) => self.operands(op, operand),
            _ => {
                let operand = ty.with_scalar(self.integer_scalar());
                let value = self.variable(operand);
                (self.confine(value, operand.scalar(), 3), self.bounded(operand, 3))
            }
        };
        binary(op, left, right)
    }

    /// A vector that is tested for zero, where one of type `ty` would do.
    pub(crate) fn truth(&mut self, ty: Ty) -> Expr {
        if self.uses(Feature::ImplicitConversions, 25) {
            self.convertible(Scalar::Bool, ty.width())
        } else {
            self.expression(ty)
        }
    }

    pub(crate) fn can_combine(&self, ty: Ty) -> bool {
        !ty.is_vector() || self.rules.allows_vector_logic
    }

    pub(crate) fn logic(&mut self, ty: Ty) -> Expr {
        let op = self.choices.pick(&[And, Or]);
        if ty.is_vector() {
            let left = self.truth(ty);
            return binary(op, left, self.skippable(|generator| generator.truth(ty)));
        }
        self.combine(op, Self::condition, Self::condition)
    }

    /// `left && right` or `left || right`, on scalars.
    pub(crate) fn combine(
        &mut self,
        op: BinaryOp,
        left: impl FnOnce(&mut Self) -> Expr,
        right: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let right = |generator: &mut Self| generator.skippable(right);
        let (left, right) = if self.rules.short_circuits == Some(true) {
            self.sequenced(left, right)
        } else {
            (left(self), right(self))
        };
        binary(op, left, right)
    }

    /// `&`, `|` or `^` on `bool`s, also as an assignment. Unlike `&&` and `||`, they run both operands everywhere.
    pub(crate) fn bool_bitwise(&mut self, ty: Ty) -> Expr {
        let op = self.choices.pick(&[BitAnd, BitOr, BitXor]);
        if self.mixes_compound(50) && self.rules.allows_bitwise_bool_update && self.can_store(ty) {
            let slot = self.writable_holder(ty);
            return self.store_within(slot, ty, |generator, place| {
                tree::compound(op, place, generator.expression(ty))
            });
        }
        tree::cast(self.types.name(ty), binary(op, self.expression(ty), self.expression(ty)))
    }

    pub(crate) fn not(&mut self, ty: Ty) -> Expr {
        tree::unary(UnaryOp::Not, if ty == BOOL { self.condition() } else { self.truth(ty) })
    }

    pub(crate) fn any_all(&mut self, _: Ty) -> Expr {
        let name = self.choices.pick(&["any", "all"]);
        let width = if self.uses(Feature::ScalarAnyAll, 40) { 1 } else { self.choices.between(2, 4) as u8 };
        let operand = if self.uses(Feature::ImplicitConversions, 25) {
            self.bounded(UINT.with_width(width), if name == "any" { 1 } else { 3 })
        } else {
            self.expression(BOOL.with_width(width))
        };
        tree::call(name, [operand])
    }
}
