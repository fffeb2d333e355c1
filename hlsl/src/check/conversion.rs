//! Which types convert to which, and what operands have in common.

use hlslsmith_machine::Width;

use super::Checker;
use super::constant::{convert_word, exact_binary};
use super::matrix::{corner, covers};
use super::member::{as_base, inherits};
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{BinaryOp, UnaryOp};
use crate::typed::{Expr, ExprKind};
use crate::{Matrix, Scalar, Span, Type};

/// Scalars, vectors and matrices broadcast and truncate. Arrays and structs convert only if all their components match.
pub(super) fn converts_implicitly(from: &Type, to: &Type) -> bool {
    match (from.scalar(), to.scalar()) {
        (Some(_), Some(_)) => covers(from, to),
        _ if inherits(from, to) => true,
        _ if from.has_resources() || to.has_resources() => from == to,
        (None, None) if *from != Type::Void => {
            let matches = |index| from.component(index) == to.component(index);
            from == to || (from.size() == to.size() && (0..from.size()).all(matches))
        }
        _ => false,
    }
}

/// The shape in which two scalars, vectors or matrices meet, with the components of `scalar`.
pub(super) fn common_shape(a: &Type, b: &Type, scalar: Scalar) -> Type {
    if let Some((a, b)) = a.matrix().zip(b.matrix()).filter(|(a, b)| a.size() > 1 && b.size() > 1) {
        return Type::Matrix(scalar, Matrix::new(a.rows.min(b.rows), a.columns.min(b.columns)));
    }
    let keeps_first = b.size() == 1 || (a.size() != 1 && a.size() <= b.size());
    if keeps_first { a } else { b }.with_scalar(scalar)
}

/// The component type of an operand that must be a scalar, a vector or a matrix.
pub(super) fn numeric(expr: &Expr) -> Result<Scalar> {
    match expr.ty.scalar() {
        Some(scalar) => Ok(scalar),
        None => invalid(format!("expected a scalar, a vector or a matrix, found `{}`", expr.ty), expr.span),
    }
}

/// The component type of an operand that must have one component.
pub(super) fn single(expr: &Expr) -> Result<Scalar> {
    match expr.ty.scalar() {
        Some(scalar) if expr.ty.size() == 1 => Ok(scalar),
        _ => invalid(format!("expected a scalar, found `{}`", expr.ty), expr.span),
    }
}

pub(super) fn literal(bits: u64, scalar: Scalar, span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(bits), ty: Type::Scalar(scalar), span }
}

impl Checker<'_> {
    pub(super) fn implicit(&mut self, expr: Expr, to: &Type) -> Result<Expr> {
        if !converts_implicitly(&expr.ty, to) {
            return invalid(format!("cannot convert `{}` to `{to}`", expr.ty), expr.span);
        }
        if expr.ty == *to && matches!(to.scalar(), Some(Scalar::Int | Scalar::Uint)) {
            self.note_conversion(&expr, to.component(0));
        }
        Ok(self.convert(expr, to))
    }

    pub(super) fn cast(&mut self, operand: Expr, ty: Type, span: Span) -> Result<Expr> {
        let (broadcasts, operand) = (single(&operand).is_ok(), as_base(operand, &ty));
        // Only a cast to or from a scalar sees the words that hold bit-fields.
        if operand.ty != ty && !broadcasts && !matches!(ty, Type::Scalar(_)) {
            if self.has_bit_fields(&ty) {
                return self.packed(ty, span, |checker, parts| checker.cast(operand, parts, span));
            } else if self.has_bit_fields(&operand.ty) {
                return self.unpacked(operand).and_then(|parts| self.cast(parts, ty, span));
            }
        }
        let is_numeric = operand.ty.scalar().and(ty.scalar()).is_some();
        let fits =
            if is_numeric { covers(&operand.ty, &ty) } else { broadcasts || operand.ty.size() >= ty.size() };
        if ty == Type::Void || !fits {
            return invalid(format!("cannot cast `{}` to `{ty}`", operand.ty), span);
        }
        if operand.ty != ty && (operand.ty.has_resources() || ty.has_resources()) {
            return unsupported("casts of types that hold resources", span);
        }
        let is_zero = matches!(operand.kind, ExprKind::Literal(0));
        if broadcasts && ty.scalar().is_none() && !is_zero && !self.rules().cast_fills_aggregate {
            self.doubt("a scalar is cast to a struct or an array");
        }
        if broadcasts && !is_zero && !self.context.typing.cast_fills_words && self.has_bit_fields(&ty) {
            self.doubt("a scalar is cast to a struct of bit-fields");
        }
        let operand = self.widened(operand, ty.component(0));
        self.note_conversion(&operand, ty.component(0));
        Ok(Expr { kind: ExprKind::Convert(Box::new(corner(operand, &ty))), ty, span })
    }

    /// Converts a value that is known to be convertible.
    pub(super) fn convert(&mut self, expr: Expr, to: &Type) -> Expr {
        let expr = corner(as_base(expr, to), to);
        if expr.ty == *to {
            return expr;
        }
        let expr = self.widened(expr, to.component(0));
        if expr.ty == *to {
            return expr;
        }
        self.note_conversion(&expr, to.component(0));
        let span = expr.span;
        match (&expr.kind, &expr.ty, to) {
            // An `int` literal stays what the shader wrote, for `is_wide`.
            (ExprKind::Literal(word), Type::Scalar(from), Type::Scalar(to))
                if !from.is_float() && matches!(to, Scalar::Bool | Scalar::Uint) =>
            {
                literal(convert_word(*word, *from, *to), *to, span)
            }
            _ => Expr { kind: ExprKind::Convert(Box::new(expr)), ty: to.clone(), span },
        }
    }

    /// Converts an operand to the type that it has in common with others, and so had a say in.
    pub(super) fn promote(&mut self, expr: Expr, to: &Type) -> Expr {
        self.use_type(&expr);
        if to.scalar() == Some(Scalar::Int) {
            self.doubt_if_wide(&expr);
        }
        self.convert(expr, to)
    }

    /// Converting to an integer keeps its low bits.
    pub(super) fn note_conversion(&mut self, expr: &Expr, to: Scalar) {
        if !matches!(to, Scalar::Int | Scalar::Uint | Scalar::Int16 | Scalar::Uint16) {
            self.doubt_if_wide(expr);
        }
        if to.is_float() || to.width() == Width::Bits64 {
            self.use_type(expr);
        } else if let Some(index) = self.context.open_types.iter().rposition(|&span| span == expr.span) {
            self.context.open_types.remove(index);
        }
    }

    pub(super) fn doubt_overflow(&mut self, expr: Expr) -> Expr {
        let overflows = |Bare { least, most, .. }| least < i32::MIN.into() || most > i32::MAX.into();
        let is_open = match &expr.kind {
            _ if self.rules().wraps_literals => false,
            ExprKind::Binary(BinaryOp::Multiply, ..) | ExprKind::Unary(UnaryOp::Negate, _) => {
                bare(&expr).is_some_and(overflows)
            }
            // fxc makes 0x80000000 of `3000000000 + 3000000000`.
            ExprKind::Binary(BinaryOp::Add, left, right) => {
                [left, right].iter().any(|it| matches!(it.kind, ExprKind::Literal(0x8000_0000..)))
                    && bare(&expr).is_some_and(|sum| sum.most > u32::MAX.into())
            }
            _ => false,
        };
        if is_open {
            self.doubt("arithmetic on literals overflows an int");
        }
        expr
    }

    fn doubt_if_wide(&mut self, expr: &Expr) {
        if !self.rules().literals_are_int && bare(expr).is_some_and(|bare| bare.is_wide) {
            self.doubt("the type of a literal that does not fit an int matters");
        }
    }
}

/// An integer expression whose value comes only from literals with no suffix, which some compilers work out on
/// 64 bits. A `?:` among them gives it a range of values.
pub(super) struct Bare {
    pub(super) least: i64,
    pub(super) most: i64,
    /// It, or a step on the way to it, does not fit an `int`.
    pub(super) is_wide: bool,
}

impl Bare {
    fn spanning(values: &[i64], was_wide: bool) -> Option<Self> {
        let is_wide = was_wide || values.iter().any(|&value| i32::try_from(value).is_err());
        Some(Self { least: *values.iter().min()?, most: *values.iter().max()?, is_wide })
    }
}

pub(super) fn bare(expr: &Expr) -> Option<Bare> {
    const INT_MIN: u64 = 1 << 31;
    if expr.ty != Type::Scalar(Scalar::Int) {
        return None;
    }
    match &expr.kind {
        ExprKind::Literal(word) => Bare::spanning(&[word.cast_signed()], false),
        ExprKind::Comma(_, value) => bare(value),
        ExprKind::Select(_, then, otherwise) | ExprKind::Conditional(_, then, otherwise) => {
            let (a, b) = (bare(then)?, bare(otherwise)?);
            Bare::spanning(&[a.least, a.most, b.least, b.most], a.is_wide || b.is_wide)
        }
        ExprKind::Unary(op, operand) => {
            let Bare { least, most, is_wide } = bare(operand)?;
            match op {
                UnaryOp::Complement => Bare::spanning(&[!least, !most], is_wide),
                _ => Bare::spanning(
                    &[least.wrapping_neg(), most.wrapping_neg()],
                    is_wide && !matches!(operand.kind, ExprKind::Literal(INT_MIN)),
                ),
            }
        }
        ExprKind::Binary(op, left, right) => {
            let (b, a) = (bare(right)?, bare(left)?);
            let shifts_far = op.is_shift() && (b.least < 0 || b.most >= 32);
            let with = |left| Some([exact_binary(*op, left, b.least)?, exact_binary(*op, left, b.most)?]);
            Bare::spanning(
                [with(a.least)?, with(a.most)?].as_flattened(),
                a.is_wide || b.is_wide || shifts_far,
            )
        }
        _ => None,
    }
}
