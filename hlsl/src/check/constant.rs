//! Constant expressions, for array lengths, case labels and attributes. The typed tree keeps them unfolded.

use std::cmp::Ordering;

use hlslsmith_machine::{Operation, Width};
use smallvec::{SmallVec, smallvec};

use super::Checker;
use super::conversion::literal;
use crate::error::{Result, invalid, unsupported};
use crate::syntax::{self, BinaryOp, UnaryOp};
use crate::typed::{Expr, ExprKind, Intrinsic};
use crate::{Scalar, Span, Type};

/// The components of a value.
pub(super) type Words = SmallVec<[u64; 4]>;

impl<'a> Checker<'a> {
    /// The value of a scalar that must be constant. `what` names it in errors.
    pub(super) fn constant_integer(&mut self, source: &'a syntax::Expr, what: &str) -> Result<i64> {
        let outer = self.context.doubt.take();
        let expr = self.expression(source)?;
        // No lane runs a constant, so none can be marked undefined for it.
        if let Some(reason) = std::mem::replace(&mut self.context.doubt, outer) {
            return unsupported(&format!("a constant in which {reason}"), source.span);
        }
        match (expr.ty.scalar(), self.fold(&expr).as_deref()) {
            (Some(scalar), Some(&[word])) => Ok(convert_word(word, scalar, Scalar::Int64).cast_signed()),
            _ => invalid(format!("{what} must be a constant scalar"), source.span),
        }
    }

    pub(super) fn fold(&self, expr: &Expr) -> Option<Words> {
        let size = expr.ty.size();
        match &expr.kind {
            ExprKind::Literal(word) => Some(smallvec![*word]),
            ExprKind::Variable(_) | ExprKind::Member(..) | ExprKind::Index(..) => {
                self.fold_part(expr, 0, size)
            }
            ExprKind::Swizzle(base, picks) => {
                let base = self.fold(base)?;
                Some(picks[..size].iter().map(|&pick| base[usize::from(pick)]).collect())
            }
            ExprKind::Convert(operand) => self.fold_joined(std::slice::from_ref(operand), &expr.ty),
            ExprKind::Construct(operands) => self.fold_joined(operands, &expr.ty),
            ExprKind::Unary(op, operand) => {
                let scalar = operand.ty.scalar()?;
                Some(self.fold(operand)?.iter().map(|&word| unary(*op, scalar, word)).collect())
            }
            ExprKind::Binary(op, left, right) | ExprKind::ShortCircuit(op, left, right) => {
                let (scalar, right, left) = (left.ty.scalar()?, self.fold(right)?, self.fold(left)?);
                left.iter().zip(right).map(|(&a, b)| binary(*op, scalar, a, b)).collect()
            }
            ExprKind::Select(condition, then, otherwise)
            | ExprKind::Conditional(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.fold(condition)?, self.fold(then)?, self.fold(otherwise)?);
                let pick =
                    |index: usize| if condition[index % condition.len()] != 0 { &then } else { &otherwise };
                Some((0..size).map(|index| pick(index)[index]).collect())
            }
            ExprKind::Comma(first, second) => self.fold(first).and_then(|_| self.fold(second)),
            ExprKind::Intrinsic(intrinsic, operands) => self.fold_intrinsic(*intrinsic, operands),
            _ => None,
        }
    }

    /// Folds `size` components from `offset` on, without copying the rest of a large constant.
    fn fold_part(&self, expr: &Expr, offset: usize, size: usize) -> Option<Words> {
        match &expr.kind {
            ExprKind::Variable(id) => Some(self.facts[id.0].value.as_ref()?[offset..][..size].into()),
            ExprKind::Member(base, start) => self.fold_part(base, start + offset, size),
            ExprKind::Index(base, index) => {
                let start = self.fold(index)?[0] as usize * expr.ty.size();
                (start < base.ty.size()).then(|| self.fold_part(base, start + offset, size))?
            }
            _ => Some(self.fold(expr)?[offset..][..size].into()),
        }
    }

    fn fold_joined(&self, operands: &[Expr], ty: &Type) -> Option<Words> {
        let mut components: SmallVec<[(u64, Scalar); 4]> = SmallVec::new();
        for operand in operands {
            let scalars = (0..).map(|index| operand.ty.component(index));
            components.extend(self.fold(operand)?.into_iter().zip(scalars));
        }
        let repeated = components.iter().cycle().take(ty.size()).enumerate();
        Some(repeated.map(|(index, &(word, from))| convert_word(word, from, ty.component(index))).collect())
    }

    fn fold_intrinsic(&self, intrinsic: Intrinsic, operands: &[Expr]) -> Option<Words> {
        let (scalar, first) = (operands[0].ty.scalar()?, self.fold(&operands[0])?);
        let negate = |&word: &u64| unary(UnaryOp::Negate, scalar, word);
        let (keeps_first, second) = match intrinsic {
            Intrinsic::Reinterpret => return Some(first),
            Intrinsic::Abs if !scalar.is_signed() && !scalar.is_float() => return Some(first),
            Intrinsic::Abs => (BinaryOp::Greater, first.iter().map(negate).collect()),
            Intrinsic::Min => (BinaryOp::Less, self.fold(&operands[1])?),
            Intrinsic::Max => (BinaryOp::Greater, self.fold(&operands[1])?),
            _ => return None,
        };
        let pick = |(&a, b)| Some(if binary(keeps_first, scalar, a, b)? != 0 { a } else { b });
        first.iter().zip(second).map(pick).collect()
    }
}

/// A folded value as an expression.
pub(super) fn expression_of(words: &[u64], ty: Type, span: Span) -> Expr {
    let components = words.iter().enumerate().map(|(index, &word)| literal(word, ty.component(index), span));
    Expr { kind: ExprKind::Construct(components.collect()), ty, span }
}

pub(crate) fn convert_word(bits: u64, from: Scalar, to: Scalar) -> u64 {
    match (from.is_float(), to) {
        (true, Scalar::Bool) => (real(bits, from) != 0.0).into(),
        (false, Scalar::Bool) => (bits != 0).into(),
        (true, _) if to.is_float() => float(real(bits, from), to),
        _ => Operation::Convert { from: from.format(), to: to.format() }.apply(bits, 0),
    }
}

/// Unlike a device, a compiler keeps denormals.
fn real(bits: u64, scalar: Scalar) -> f64 {
    if scalar.width() == Width::Bits32 {
        f32::from_bits(bits as u32).into()
    } else {
        scalar.width().float(bits)
    }
}

fn float(value: f64, scalar: Scalar) -> u64 {
    if scalar.width() == Width::Bits32 {
        (value as f32).to_bits().into()
    } else {
        scalar.width().rounded(value)
    }
}

fn unary(op: UnaryOp, scalar: Scalar, bits: u64) -> u64 {
    scalar.width().ones()
        & match op {
            UnaryOp::Plus => bits,
            UnaryOp::Negate if scalar.is_float() => bits ^ scalar.width().sign(),
            UnaryOp::Negate => bits.wrapping_neg(),
            UnaryOp::Not => bits ^ 1,
            UnaryOp::Complement => !bits,
        }
}

fn binary(op: BinaryOp, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    let (width, x, y) = (scalar.width(), real(a, scalar), real(b, scalar));
    let [i, j] =
        [a, b].map(|bits| if scalar.is_signed() { i128::from(width.signed(bits)) } else { bits.into() });
    let (order, count) =
        (if scalar.is_float() { x.partial_cmp(&y) } else { Some(i.cmp(&j)) }, b % u64::from(width.bits()));
    let bits = match op {
        BinaryOp::Less => order.is_some_and(Ordering::is_lt).into(),
        BinaryOp::LessEqual => order.is_some_and(Ordering::is_le).into(),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt).into(),
        BinaryOp::GreaterEqual => order.is_some_and(Ordering::is_ge).into(),
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq).into(),
        BinaryOp::NotEqual => order.is_none_or(Ordering::is_ne).into(),
        BinaryOp::Add if scalar.is_float() => float(x + y, scalar),
        BinaryOp::Subtract if scalar.is_float() => float(x - y, scalar),
        BinaryOp::Multiply if scalar.is_float() => float(x * y, scalar),
        BinaryOp::Divide if scalar.is_float() => float(x / y, scalar),
        BinaryOp::Remainder if scalar.is_float() => float(x % y, scalar),
        BinaryOp::Divide => i.checked_div(j)? as u64,
        BinaryOp::Remainder => i.checked_rem(j)? as u64,
        BinaryOp::ShiftLeft => a << count,
        BinaryOp::ShiftRight => (i >> count) as u64,
        _ => exact_binary(op, a.cast_signed(), b.cast_signed())?.cast_unsigned(),
    };
    Some(bits & width.ones())
}

/// An arithmetic, bitwise or logical operator on 64 bits.
pub(crate) fn exact_binary(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Subtract => a.wrapping_sub(b),
        BinaryOp::Multiply => a.wrapping_mul(b),
        BinaryOp::Divide => a.checked_div(b)?,
        BinaryOp::Remainder => a.checked_rem(b)?,
        BinaryOp::ShiftLeft => a.wrapping_shl(b as u32),
        BinaryOp::ShiftRight => a.wrapping_shr(b as u32),
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::And => i64::from(a != 0 && b != 0),
        BinaryOp::Or => i64::from(a != 0 || b != 0),
        BinaryOp::Less => i64::from(a < b),
        BinaryOp::LessEqual => i64::from(a <= b),
        BinaryOp::Greater => i64::from(a > b),
        BinaryOp::GreaterEqual => i64::from(a >= b),
        BinaryOp::Equal => i64::from(a == b),
        BinaryOp::NotEqual => i64::from(a != b),
    })
}
