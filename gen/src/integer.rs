//! Integer expressions. Operands that could make an operation undefined are built in range.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{
    self, Add, BitAnd, BitOr, BitXor, Divide, Multiply, Remainder, ShiftLeft, ShiftRight, Subtract,
};
use hlslsmith_hlsl::syntax::{Expr, UnaryOp};

use crate::Feature;
use crate::generator::Generator;
use crate::scope::members;
use crate::tree::{self, binary, call, number, typed};
use crate::types::Ty;

impl Generator<'_> {
    /// Two operands whose common type is `ty`.
    pub(crate) fn operands(&mut self, op: BinaryOp, ty: Ty) -> (Expr, Expr) {
        let before = self.scope.pending;
        let exact = self.expression(ty);
        let other = self.operand_type(op, ty);
        let orders = if op == Multiply && ty.is_vector() {
            self.rules.orders_scaling
        } else {
            self.rules.orders_operands
        };
        let other = self.in_turn(orders, before, |generator| generator.expression(other));
        let exact = if tree::is_bare(&other) { typed(exact) } else { exact };
        if self.choices.chance(35) { (other, exact) } else { (exact, other) }
    }

    /// A type for one operand of `op`, when the other has `ty`. Some compilers cannot subtract a `bool`.
    pub(crate) fn operand_type(&mut self, op: BinaryOp, ty: Ty) -> Ty {
        if self.uses(Feature::BoolArithmetic, 20) && op != Subtract {
            ty.with_scalar(Scalar::Bool)
        } else {
            self.lesser_type(ty)
        }
    }

    /// An integer type that the usual conversions raise to `ty`.
    pub(crate) fn lesser_type(&mut self, ty: Ty) -> Ty {
        if !self.uses(Feature::ImplicitConversions, 30) {
            return ty;
        }
        match self.choices.below(3) {
            0 => ty.with_scalar(Scalar::Int),
            1 => ty.with_width(1),
            _ => Ty::Numeric(Scalar::Int, 1),
        }
    }

    pub(crate) fn arithmetic(&mut self, ty: Ty) -> Expr {
        let op = self.choices.pick(&[Add, Add, Subtract, Multiply]);
        let (left, right) = self.operands(op, ty);
        self.operate(op, left, right, ty)
    }

    pub(crate) fn bitwise(&mut self, ty: Ty) -> Expr {
        let op = self.choices.pick(&[BitXor, BitXor, BitOr, BitAnd]);
        let (left, right) = self.operands(op, ty);
        binary(op, left, right)
    }

    pub(crate) fn sign(&mut self, ty: Ty) -> Expr {
        use UnaryOp::{Complement, Negate, Plus};
        let op = self.choices.pick(&[Negate, Negate, Complement, Complement, Plus]);
        let operand = typed(self.expression(ty));
        self.apply(op, operand, ty)
    }

    pub(crate) fn shift(&mut self, ty: Ty) -> Expr {
        let op = self.choices.pick(&[ShiftRight, ShiftLeft]);
        binary(op, typed(self.expression(ty)), self.shift_count(ty))
    }

    pub(crate) fn shift_count(&mut self, shifted: Ty) -> Expr {
        let width = if self.choices.chance(50) { shifted.width() } else { 1 };
        let mixed = self.uses(Feature::ImplicitConversions, 30);
        let ty = if mixed { shifted.other_sign() } else { shifted }.with_width(width);
        if self.uses(Feature::WideShifts, 40) && self.rules.masks_shifts {
            return self.expression(ty);
        }
        let most = self.choices.pick(&[3, 7, 31]);
        self.bounded(ty, most)
    }

    pub(crate) fn division(&mut self, ty: Ty) -> Expr {
        let op = self.choices.pick(&[Divide, Remainder]);
        let (dividend_type, divisor_type) = match self.lesser_type(ty) {
            Ty::Numeric(Scalar::Int, _) if ty.scalar() == Scalar::Uint => {
                self.choices.pick(&[(ty, ty.other_sign()), (ty.other_sign(), ty)])
            }
            _ => (ty, ty),
        };
        let mut dividend = typed(self.expression(dividend_type));
        if op == Remainder && ty.scalar() == Scalar::Int && !self.has_signed_remainder() {
            dividend = binary(BitAnd, dividend, tree::int(self.choices.pick(&[255, i32::MAX])));
        }
        binary(op, dividend, self.divisor(op, divisor_type))
    }

    pub(crate) fn has_signed_remainder(&self) -> bool {
        self.rules.signed_remainder && self.has(Feature::NegativeRemainders)
    }

    /// Not zero or -1, and positive for a remainder, except where the dialect defines those.
    pub(crate) fn divisor(&mut self, op: BinaryOp, ty: Ty) -> Expr {
        let scalar = ty.scalar();
        let ty = if self.choices.chance(50) { ty } else { ty.with_width(1) };
        let magnitude = match self.choices.below(4) {
            // A zero that the compiler can see is an error.
            3 if self.rules.total_division && self.has(Feature::ZeroDivisors) && self.is_run_time() => {
                tree::cast(self.types.name(ty), binary(BitAnd, self.read(self.frame.lane), tree::uint(3)))
            }
            0 | 1 => self.each_component(ty, |generator| {
                number(scalar, generator.choices.pick(&[2, 3, 4, 5, 7, 8, 10, 16, 255]))
            }),
            2 if scalar == Scalar::Uint => binary(BitOr, self.expression(ty), tree::uint(1)),
            _ => binary(Add, self.bounded(ty, 7), number(scalar, 2)),
        };
        let negative =
            (op == Divide || self.has_signed_remainder()) && scalar == Scalar::Int && self.choices.chance(30);
        if negative { tree::unary(UnaryOp::Negate, magnitude) } else { magnitude }
    }

    /// A value from 0 to `most` in each component.
    pub(crate) fn bounded(&mut self, ty: Ty, most: u32) -> Expr {
        let fits = |&slot: &usize| {
            let variable = &self.scope.variables[slot];
            variable.ty == ty && variable.at_most.is_some_and(|known| known <= most)
        };
        if let Some(slot) = self.choices.among(members(self.scope.readable()).filter(fits))
            && self.choices.chance(50)
        {
            return self.read(slot);
        }
        if most == 0 || !self.choices.chance(80) {
            return self
                .each_component(ty, |generator| number(ty.scalar(), generator.choices.below(most + 1)));
        }
        let value = if self.choices.chance(50) { self.expression(ty) } else { self.variable(ty) };
        self.confine(typed(value), ty.scalar(), most)
    }

    /// Maps any integer into the range from 0 to `most`, which is not zero.
    pub(crate) fn confine(&mut self, value: Expr, scalar: Scalar, most: u32) -> Expr {
        let mask = (1 << (most + 1).ilog2()) - 1;
        let form = self.choices.below(8);
        match (form, scalar) {
            (7, Scalar::Uint) if self.has(Feature::IntegerIntrinsic) => {
                call("min", [value, tree::uint(most)])
            }
            (7, _) if self.has(Feature::IntegerIntrinsic) => {
                call("clamp", [value, number(scalar, 0), number(scalar, most)])
            }
            (_, Scalar::Uint) if mask != most || form == 6 => binary(Remainder, value, tree::uint(most + 1)),
            _ => binary(BitAnd, value, number(scalar, mask)),
        }
    }
}
