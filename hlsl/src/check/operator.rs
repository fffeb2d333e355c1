//! The operators, with the usual arithmetic conversions.

use super::Checker;
use super::conversion::{bare, common_shape, converts_implicitly, numeric};
use super::matrix::covers;
use crate::error::{Result, invalid};
use crate::syntax::{self, BinaryOp, Step, UnaryOp};
use crate::typed::{Expr, ExprKind};
use crate::{Matrix, Scalar, Span, Type};

/// The component type on which `op` works.
fn operand_scalar(op: BinaryOp, left: &Expr, right: &Expr, span: Span) -> Result<Scalar> {
    let (a, b) = (numeric(left)?, numeric(right)?);
    if op.is_bitwise() && a.max(b).is_float() {
        return invalid(format!("`{}` takes only integers", op.spelling()), span);
    }
    Ok(match op {
        _ if op.is_logical() => Scalar::Bool,
        _ if op.is_shift() => a.promoted(),
        _ => a.common(b).promoted(),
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

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a syntax::Expr, span: Span) -> Result<Expr> {
        let operand = self.expression(operand)?;
        if self.record(&operand.ty).is_some() {
            return self.own_operator(op.spelling(), operand, &[], span);
        }
        let given = numeric(&operand)?;
        if op == UnaryOp::Complement && given.is_float() {
            return invalid("`~` takes only integers", span);
        }
        if given == Scalar::Bool && matches!(op, UnaryOp::Negate | UnaryOp::Complement) {
            self.doubt("`-` or `~` is applied to a bool");
        }
        let ty = operand.ty.with_scalar(if op == UnaryOp::Not { Scalar::Bool } else { given.promoted() });
        let kind = match op {
            UnaryOp::Plus => return self.cast(operand, ty, span),
            _ => ExprKind::Unary(op, Box::new(self.convert(operand, &ty))),
        };
        Ok(self.doubt_overflow(Expr { kind, ty, span }))
    }

    pub(super) fn step(&mut self, step: Step, place: &'a syntax::Expr, span: Span) -> Result<Expr> {
        let place = self.place(place)?;
        if self.bits_read_by(&place).is_some() {
            return self.step_bits(place, step, span);
        }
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
        left: &'a syntax::Expr,
        right: &'a syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let first = self.expression(left)?;
        if self.record(&first.ty).is_some() {
            return self.own_operator(op.spelling(), first, std::slice::from_ref(right), span);
        }
        // The count of a shift has no say in its type, and each operand of `&&` is tested alone.
        let (left, right) = if op.is_shift() || matches!(op, BinaryOp::And | BinaryOp::Or) {
            (first, self.expression(right)?)
        } else {
            self.operands((left, first), right)?
        };
        self.operate(op, left, right, span)
    }

    fn operands(
        &mut self,
        (left, mut a): (&'a syntax::Expr, Expr),
        right: &'a syntax::Expr,
    ) -> Result<(Expr, Expr)> {
        let mut b = self.expression(right)?;
        self.meet_half(&mut [(left, &mut a), (right, &mut b)]);
        Ok((a, b))
    }

    pub(super) fn operate(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> Result<Expr> {
        let left = if op.is_shift() { self.shifted(op, left, &right) } else { left };
        let common = common_shape(&left.ty, &right.ty, operand_scalar(op, &left, &right, span)?);
        if let Some(other) =
            [&left, &right].into_iter().find(|operand| !converts_implicitly(&operand.ty, &common))
        {
            return invalid(format!("cannot convert `{}` to `{common}`", other.ty), other.span);
        }
        let stays_bare = ignores_width(op) && bare(&right).is_some() && bare(&left).is_some();
        let mut operand = |expr| Box::new(if stays_bare { expr } else { self.promote(expr, &common) });
        let (left, right) = (operand(left), operand(right));
        self.refuse_division(op, &right, span);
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

    fn refuse_division(&mut self, op: BinaryOp, divisor: &Expr, span: Span) {
        let is_minimum = divisor.ty.scalar().is_some_and(|scalar| scalar.is_minimum() && scalar.is_signed());
        if is_minimum
            && matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && self.context.typing.literals_adapt == Some(true)
        {
            self.refuse("signed division in minimum precision", span);
        }
        if !self.rules().allows_constant_zero && self.divides_by_zero(op, divisor) {
            self.refuse("division by a constant zero", span);
        }
    }

    pub(super) fn divides_by_zero(&self, op: BinaryOp, divisor: &Expr) -> bool {
        matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && !divisor.ty.component(0).is_float()
            && self.fold(divisor).is_some_and(|words| words.contains(&0))
    }

    pub(super) fn assign(
        &mut self,
        place: &'a syntax::Expr,
        value: &'a syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let place = self.expression(place)?;
        let ty = place.ty.clone();
        if let ExprKind::Convert(whole) = &place.kind
            && matches!(
                (&ty, &whole.ty, &whole.kind),
                (Type::Array(_), Type::Array(_), ExprKind::Variable(_))
            )
            && ty != whole.ty
            && matches!(ty.innermost(), Type::Scalar(_))
            && ty.innermost() == whole.ty.innermost()
        {
            return self.assign_start(whole, ty, value, span);
        }
        let (place, value) = (self.stored_to(place)?, self.expression(value)?);
        if self.bits_read_by(&place).is_some() {
            return self.write_bits(place, None, value, span);
        }
        let value = self.implicit(value, &ty)?;
        Ok(Expr { kind: ExprKind::Assign(Box::new(place), Box::new(value)), ty, span })
    }

    /// `(T)whole = value`, where `T` is a shorter array of the same scalars: the rest is stored back as it was.
    fn assign_start(&mut self, whole: &Expr, ty: Type, value: &'a syntax::Expr, span: Span) -> Result<Expr> {
        let (whole, value) = (self.stored_to(whole.clone())?, self.expression(value)?);
        let scalar = |component: usize| {
            let mut part = whole.clone();
            while let Type::Array(array) = part.ty.clone() {
                let index = component / array.element.size() % array.length;
                let index = super::conversion::literal(index as u64, Scalar::Uint, span);
                part = Expr {
                    kind: ExprKind::Index(Box::new(part), Box::new(index)),
                    ty: array.element.clone(),
                    span,
                };
            }
            part
        };
        let parts = [self.implicit(value, &ty)?].into_iter().chain((ty.size()..whole.ty.size()).map(scalar));
        let all = Expr { kind: ExprKind::Construct(parts.collect()), ty: whole.ty.clone(), span };
        let stored =
            Expr { ty: all.ty.clone(), kind: ExprKind::Assign(Box::new(whole), Box::new(all)), span };
        Ok(Expr { kind: ExprKind::Convert(Box::new(stored)), ty, span })
    }

    pub(super) fn compound(
        &mut self,
        op: BinaryOp,
        place: &'a syntax::Expr,
        value: &'a syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let sources = (place, value);
        let (mut place, mut value) = (self.place(place)?, self.expression(value)?);
        if self.bits_read_by(&place).is_some() {
            return self.write_bits(place, Some(op), value, span);
        }
        if !op.is_shift() {
            self.meet_sized(&mut [(sources.0, &mut place), (sources.1, &mut value)]);
        }
        let common = place.ty.with_scalar(operand_scalar(op, &place, &value, span)?);
        if !self.rules().widens_compounds && is_widened(op, numeric(&place)?, numeric(&value)?) {
            self.doubt("a compound assignment computes in another type than its target's");
        }
        let value = if ignores_width(op) { value } else { self.promote_if_convertible(value, &common) };
        let value = self.implicit(value, &common)?;
        self.refuse_division(op, &value, span);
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

    pub(super) fn comma(
        &mut self,
        first: &'a syntax::Expr,
        second: &'a syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let (first, second) = (self.expression(first)?, self.expression(second)?);
        Ok(Expr { ty: second.ty.clone(), kind: ExprKind::Comma(Box::new(first), Box::new(second)), span })
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a syntax::Expr,
        then: &'a syntax::Expr,
        otherwise: &'a syntax::Expr,
        span: Span,
    ) -> Result<Expr> {
        let condition = self.expression(condition)?;
        let (then, otherwise) =
            self.expression(then).and_then(|first| self.operands((then, first), otherwise))?;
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
    let grid = |ty: &Type| ty.matrix().unwrap_or(Matrix::new(1, ty.size() as u8));
    // Neither matrix may stick out of the other.
    let is_nested =
        then.matrix().and(otherwise.matrix()).is_none() || covers(then, otherwise) || covers(otherwise, then);
    let arms = match (then.scalar(), otherwise.scalar()) {
        (Some(a), Some(b)) if is_nested => common_shape(then, otherwise, a.common(b)),
        _ if then == otherwise && *then != Type::Void => then.clone(),
        _ => return invalid(format!("`?:` cannot choose between `{then}` and `{otherwise}`"), span),
    };
    match arms.scalar() {
        _ if !converts_implicitly(then, &arms) || !converts_implicitly(otherwise, &arms) => {
            invalid(format!("`?:` cannot choose between `{then}` and `{otherwise}`"), span)
        }
        _ if condition.size() == 1 => Ok(arms),
        Some(scalar) if arms.size() == 1 => Ok(condition.with_scalar(scalar)),
        Some(_) if grid(&arms) == grid(condition) => Ok(arms),
        _ => invalid(format!("a `{condition}` condition cannot choose a `{arms}`"), span),
    }
}
