//! The types that are not [plain](Scalar::is_plain): which a shader may name, and how they meet literals.
//!
//! To DXC a literal with no suffix has 64 bits until it meets a type. Here it starts with 32, and gets the
//! others back when it is converted to a wider type.

use hlslsmith_machine::{Precision, Width};

use super::Checker;
use super::constant::convert_word;
use super::conversion::{bare, literal};
use crate::syntax::{self, Literal, UnaryOp};
use crate::typed::{Expr, ExprKind};
use crate::{Model, Scalar, Span, Type};

impl Checker<'_> {
    /// What the name of a scalar type stands for.
    pub(super) fn named_scalar(&mut self, scalar: Scalar, span: Span) -> Scalar {
        let needs_model_6 =
            matches!(scalar, Scalar::Int64 | Scalar::Uint64) || scalar.width() == Width::Bits16;
        if needs_model_6 && self.dialect.nearest_model(Model::NEWEST) < Model::new(6, 0) {
            self.refuse(&format!("`{}`", scalar.spelling()), span);
        } else if scalar.width() == Width::Bits16 && !self.has_16_bit_types {
            self.refuse(&format!("`{}` without `-enable-16bit-types`", scalar.spelling()), span);
        }
        self.precision = self.precision.max(match scalar {
            Scalar::Half => Precision::Half,
            _ if scalar.is_minimum() => Precision::Minimum,
            _ if scalar.width() == Width::Bits16 => Precision::Short,
            _ => Precision::Full,
        });
        if self.has_16_bit_types { scalar.shortened() } else { scalar }
    }

    /// With the suffix that the dialect takes it to have.
    pub(super) fn suffixed(&self, literal: Literal) -> Literal {
        match literal {
            Literal::Int { value, hex: true } if self.dialect.typing().hex_is_unsigned => {
                Literal::Uint(value)
            }
            other => other,
        }
    }

    pub(super) fn typed_literal(&mut self, value: Literal, span: Span) -> Expr {
        let (bits, scalar) = match self.suffixed(value) {
            Literal::Bool(value) => (value.into(), Scalar::Bool),
            Literal::Int { value, .. } => (value.into(), Scalar::Int),
            Literal::Uint(value) => (value.into(), Scalar::Uint),
            Literal::Huge(value) if value.cast_signed() < 0 => (value, Scalar::Uint64),
            Literal::Huge(value) | Literal::Int64(value) => (value, Scalar::Int64),
            Literal::Uint64(value) => (value, Scalar::Uint64),
            Literal::Half(value) if self.has_16_bit_types => {
                (Width::Bits16.rounded(value.into()), Scalar::Float16)
            }
            Literal::Half(value) => (value.to_bits().into(), self.named_scalar(Scalar::Half, span)),
            Literal::Single(value) => (value.to_bits().into(), Scalar::Float),
            Literal::Double(value) => (value.to_bits(), Scalar::Double),
            Literal::Float(value) => {
                let bits = (value as f32).to_bits().into();
                self.unrounded.insert((span.start, bits), value);
                (bits, Scalar::Float)
            }
        };
        if matches!(scalar, Scalar::Int64 | Scalar::Uint64)
            && self.dialect.nearest_model(Model::NEWEST) < Model::new(6, 0)
        {
            self.doubt("a literal has 64 bits");
        }
        literal(bits, scalar, span)
    }

    /// Gives the literals among some operands the type of the others, if any is sized. Says whether one is.
    pub(super) fn meet_sized(&mut self, operands: &mut [(&syntax::Expr, &mut Expr)]) -> bool {
        let scalars = || operands.iter().map(|(_, operand)| operand.ty.scalar());
        if scalars().all(|it| it.is_none_or(Scalar::is_plain)) || scalars().any(|it| it.is_none()) {
            return false;
        }
        if !self.context.typing.mixes_widths && scalars().min() != scalars().max() {
            self.doubt("types of different widths meet");
        }
        let typed = operands.iter().filter(|(source, _)| self.literal_type(source).is_none());
        let common = typed.map(|(_, operand)| operand.ty.component(0)).reduce(Scalar::common);
        let Some(common) = common.filter(|&common| common != Scalar::Bool) else { return true };
        for (source, operand) in operands {
            if self.literal_type(source).is_some_and(|own| common.is_float() || !own.is_float()) {
                let ty = operand.ty.with_scalar(common);
                let given = std::mem::replace(*operand, literal(0, common, operand.span));
                **operand = self.convert(given, &ty);
            }
        }
        true
    }

    /// `expr` with 64 bits, if it comes from literals with no suffix and is about to be converted to such a type.
    pub(super) fn widened(&mut self, expr: Expr, to: Scalar) -> Expr {
        if to.width() != Width::Bits64 {
            return expr;
        }
        let is_signed_literal = match &expr.kind {
            ExprKind::Unary(UnaryOp::Negate, operand) => matches!(operand.kind, ExprKind::Literal(_)),
            kind => matches!(kind, ExprKind::Literal(_)),
        };
        let widens = self.context.typing.widens_literals;
        match bare(&expr) {
            Some(value) if value.is_wide && is_signed_literal && widens == Some(true) => {
                literal(convert_word(value.least.cast_unsigned(), Scalar::Int64, to), to, expr.span)
            }
            Some(value) if value.is_wide => {
                self.doubt("the type of a literal that does not fit an int matters");
                expr
            }
            None if widens != Some(false) && self.is_unsuffixed(&expr) => {
                if widens.is_none() && !self.is_exact_literal(&expr) {
                    self.doubt("a literal with no suffix may keep the digits of a `double`");
                }
                self.as_double(expr)
            }
            _ => expr,
        }
    }

    /// Whether a float with no suffix is a literal that is the same number as a `double`.
    fn is_exact_literal(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Unary(_, value) | ExprKind::Swizzle(value, _) => self.is_exact_literal(value),
            ExprKind::Literal(bits) => {
                self.unrounded[&(expr.span.start, *bits)] == f64::from(f32::from_bits(*bits as u32))
            }
            _ => false,
        }
    }

    /// Whether a float comes only from literals with no suffix.
    fn is_unsuffixed(&self, expr: &Expr) -> bool {
        let all = |operands: &[Expr]| {
            operands.iter().all(|it| it.ty.scalar() == Some(Scalar::Bool) || self.is_unsuffixed(it))
        };
        expr.ty.scalar() == Some(Scalar::Float)
            && match &expr.kind {
                ExprKind::Literal(bits) => self.unrounded.contains_key(&(expr.span.start, *bits)),
                // An implicit conversion has the span of its operand.
                ExprKind::Convert(operand) => operand.span == expr.span && bare(operand).is_some(),
                ExprKind::Unary(_, value) | ExprKind::Comma(_, value) | ExprKind::Swizzle(value, _) => {
                    self.is_unsuffixed(value)
                }
                ExprKind::Binary(_, a, b) | ExprKind::Select(_, a, b) | ExprKind::Conditional(_, a, b) => {
                    self.is_unsuffixed(b) && self.is_unsuffixed(a)
                }
                ExprKind::Intrinsic(_, operands) => all(operands),
                ExprKind::Call(id, operands) => self.functions[id.0].is_intrinsic && all(operands),
                _ => false,
            }
    }

    fn as_double(&mut self, expr: Expr) -> Expr {
        let (ty, span) = (expr.ty.with_scalar(Scalar::Double), expr.span);
        let mut double = |operand: Box<Expr>| Box::new(self.as_double(*operand));
        let kind = match expr.kind {
            ExprKind::Unary(op, operand) => ExprKind::Unary(op, double(operand)),
            ExprKind::Binary(op, a, b) => ExprKind::Binary(op, double(a), double(b)),
            ExprKind::Select(condition, a, b) => ExprKind::Select(condition, double(a), double(b)),
            ExprKind::Conditional(condition, a, b) => ExprKind::Conditional(condition, double(a), double(b)),
            ExprKind::Comma(first, value) => ExprKind::Comma(first, double(value)),
            ExprKind::Swizzle(value, picks) => ExprKind::Swizzle(double(value), picks),
            ExprKind::Literal(bits) => ExprKind::Literal(self.unrounded[&(span.start, bits)].to_bits()),
            kind @ ExprKind::Convert(_) => kind,
            kind => {
                self.doubt("an intrinsic of literals may be worked out as a `double`");
                ExprKind::Convert(Box::new(Expr { kind, ty: expr.ty, span }))
            }
        };
        Expr { kind, ty, span }
    }
}

/// Whether an overload or a call has a type that is not plain.
pub(super) fn any_sized<'t>(mut types: impl Iterator<Item = &'t Type>) -> bool {
    types.any(|ty| ty.scalar().is_some_and(|scalar| !scalar.is_plain()))
}
