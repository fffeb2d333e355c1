//! The operators, with the usual arithmetic conversions.

use super::Checker;
use super::conversion::{bare, common_shape, converts_implicitly, numeric};
use crate::error::{Result, invalid};
use crate::syntax::{self, BinaryOp, Step, UnaryOp};
use crate::typed::{Expr, ExprKind};
use crate::{Scalar, Span, Type};

/// The component type on which `op` works.
fn operand_scalar(op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Result<Scalar> {
    let (a, b) = (numeric(left)?, numeric(right)?);
    if op.is_bitwise() && a.max(b).is_float() {
        return invalid(format!("`{}` takes only integers", op.spelling()), span);
    }
    Ok(match op {
        _ if op.is_logical() => Scalar::Bool,
        _ if op.is_shift() => a.max(Scalar::Int),
        _ => a.max(b).max(Scalar::Int),
    })
}

/// Whether the low 32 bits of the result depend only on those of the operands, whatever their signs.
fn ignores_width(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Subtract | Multiply | BitAnd | BitOr | BitXor | ShiftLeft)
}

/// Whether `target op= value` can give another result if the value is first converted to the target's type.
fn is_widened(op: BinaryOp, target: Scalar, value: Scalar) -> bool {
    match (target, value) {
        _ if value <= target || target.is_float() || op.is_shift() => false,
        (Scalar::Int, Scalar::Uint) => !ignores_width(op),
        _ => true,
    }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &syntax::Expr, span: Span) -> Result<Expr> {
        let operand = self.expression(operand)?;
        let given = numeric(&operand)?;
        if op == UnaryOp::Complement && given.is_float() {
            return invalid("`~` takes only integers", span);
        }
        if given == Scalar::Bool && matches!(op, UnaryOp::Negate | UnaryOp::Complement) {
            self.doubt("`-` or `~` is applied to a bool");
        }
        let ty =
            operand.ty.with_scalar(if op == UnaryOp::Not { Scalar::Bool } else { given.max(Scalar::Int) });
        let kind = match op {
            UnaryOp::Plus => return self.cast(operand, ty, span),
            _ => ExprKind::Unary(op, Box::new(self.convert(operand, &ty))),
        };
        Ok(self.doubt_overflow(Expr { kind, ty, span }))
    }

    pub(super) fn step(&mut self, step: Step, place: &syntax::Expr, span: Span) -> Result<Expr> {
        let place = self.place(place)?;
        numeric(&place)?;
        self.refuse_bool_update(step.operator(), &place, span);
        Ok(Expr { ty: place.ty.clone(), kind: ExprKind::Step(step, Box::new(place)), span })
    }

    fn refuse_bool_update(&mut self, op: BinaryOp, place: &Expr, span: Span) {
        let is_allowed = match op {
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => self.rules().allows_bitwise_bool_update,
            _ => self.rules().allows_arithmetic_bool_update,
        };
        if place.ty.scalar() == Some(Scalar::Bool) && !is_allowed {
            self.refuse(&format!("updating a `bool` with `{}`", op.spelling()), span);
        }
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &syntax::Expr,
        right: &syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let (left, right) = self.operands(left, right)?;
        self.operate(op, left, right, span)
    }

    fn operands(&mut self, left: &syntax::Expr, right: &syntax::Expr) -> Result<(Expr, Expr)> {
        let (mut a, mut b) = (self.expression(left)?, self.expression(right)?);
        self.meet_half(&mut [(left, &mut a), (right, &mut b)]);
        Ok((a, b))
    }

    pub(super) fn operate(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let left = if op.is_shift() { self.shifted(op, left, &right) } else { left };
        let common = common_shape(&left.ty, &right.ty, operand_scalar(op, &left, &right, span)?);
        let stays_bare = ignores_width(op) && bare(&right).is_some() && bare(&left).is_some();
        let mut operand = |expr| Box::new(if stays_bare { expr } else { self.promote(expr, &common) });
        let (left, right) = (operand(left), operand(right));
        self.refuse_division_by_zero(op, &right, span);
        let kind = if op.is_logical() && self.skips_operands(&common, span) {
            ExprKind::ShortCircuit(op, left, right)
        } else {
            ExprKind::Binary(op, left, right)
        };
        let ty = if op.is_comparison() { common.with_scalar(Scalar::Bool) } else { common };
        Ok(self.doubt_overflow(Expr { kind, ty, span }))
    }

    /// The left operand of a shift, which may take its type from the count if it has none of its own.
    fn shifted(&mut self, op: BinaryOp, left: Expr, count: &Expr) -> Expr {
        let Some(literal) = bare(&left).filter(|_| count.ty.scalar() == Some(Scalar::Uint)) else {
            return left;
        };
        match self.rules().count_types_literal {
            Some(true) => return self.convert(left, &Type::Scalar(Scalar::Uint)),
            None if op == BinaryOp::ShiftRight && literal.least < 0 => {
                self.doubt("a negative literal is shifted by a `uint`");
            }
            _ => {}
        }
        left
    }

    /// Whether `&&`, `||` or `?:` with a condition of this type runs only the operands that it needs.
    fn skips_operands(&mut self, condition: &Type, span: Span) -> bool {
        if condition.size() > 1 && !self.rules().allows_vector_logic {
            self.refuse("a vector condition in `&&`, `||` or `?:`", span);
        }
        matches!(condition, Type::Scalar(_)) && self.rules().short_circuits == Some(true)
    }

    fn refuse_division_by_zero(&mut self, op: BinaryOp, divisor: &Expr, span: Span) {
        if !self.rules().allows_constant_zero && self.divides_by_zero(op, divisor) {
            self.refuse("division by a constant zero", span);
        }
    }

    pub(super) fn divides_by_zero(&self, op: BinaryOp, divisor: &Expr) -> bool {
        matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && !divisor.ty.component(0).is_float()
            && self.fold(divisor).is_some_and(|words| words.contains(&0))
    }

    pub(super) fn assign(&mut self, place: &syntax::Expr, value: &syntax::Expr, span: Span) -> Result<Expr> {
        let (place, value) = (self.place(place)?, self.expression(value)?);
        let ty = place.ty.clone();
        let value = self.implicit(value, &ty)?;
        Ok(Expr { kind: ExprKind::Assign(Box::new(place), Box::new(value)), ty, span })
    }

    pub(super) fn compound(
        &mut self,
        op: BinaryOp,
        place: &syntax::Expr,
        value: &syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let (place, value) = (self.place(place)?, self.expression(value)?);
        let common = place.ty.with_scalar(operand_scalar(op, &place, &value, span)?);
        if !self.rules().widens_compounds && is_widened(op, numeric(&place)?, numeric(&value)?) {
            self.doubt("a compound assignment computes in another type than its target's");
        }
        let value = if ignores_width(op) { value } else { self.promote_if_convertible(value, &common) };
        let value = self.implicit(value, &common)?;
        self.refuse_division_by_zero(op, &value, span);
        self.refuse_bool_update(op, &place, span);
        Ok(Expr {
            ty: place.ty.clone(),
            kind: ExprKind::Compound(op, Box::new(place), Box::new(value)),
            span,
        })
    }

    fn promote_if_convertible(&mut self, value: Expr, to: &Type) -> Expr {
        if converts_implicitly(&value.ty, to) { self.promote(value, to) } else { value }
    }

    pub(super) fn comma(&mut self, first: &syntax::Expr, second: &syntax::Expr, span: Span) -> Result<Expr> {
        let (first, second) = (self.expression(first)?, self.expression(second)?);
        Ok(Expr { ty: second.ty.clone(), kind: ExprKind::Comma(Box::new(first), Box::new(second)), span })
    }

    pub(super) fn conditional(
        &mut self,
        condition: &syntax::Expr,
        then: &syntax::Expr,
        otherwise: &syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let condition = self.expression(condition)?;
        let (then, otherwise) = self.operands(then, otherwise)?;
        numeric(&condition)?;
        let ty = conditional_type(&condition.ty, &then.ty, &otherwise.ty, span)?;
        let chooser = if condition.ty.size() == 1 { &Type::Scalar(Scalar::Bool) } else { &ty };
        let chooser = chooser.with_scalar(Scalar::Bool);
        let skips = self.skips_operands(&chooser, span);
        let condition = Box::new(self.convert(condition, &chooser));
        let (then, otherwise) = (Box::new(self.promote(then, &ty)), Box::new(self.promote(otherwise, &ty)));
        let kind = if skips { ExprKind::Conditional } else { ExprKind::Select }(condition, then, otherwise);
        Ok(Expr { kind, ty, span })
    }
}

fn conditional_type(condition: &Type, then: &Type, otherwise: &Type, span: Span) -> Result<Type> {
    let arms = match (then.scalar(), otherwise.scalar()) {
        (Some(a), Some(b)) => common_shape(then, otherwise, a.max(b)),
        _ if then == otherwise && *then != Type::Void => then.clone(),
        _ => return invalid(format!("`?:` cannot choose between `{then}` and `{otherwise}`"), span),
    };
    match arms.scalar() {
        _ if condition.size() == 1 => Ok(arms),
        Some(scalar) if arms.size() == 1 || arms.size() == condition.size() => {
            Ok(condition.with_scalar(scalar))
        }
        _ => invalid(format!("a `{condition}` condition cannot choose a `{arms}`"), span),
    }
}
