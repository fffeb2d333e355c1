//! Whether a float is a `half`. Both are kept in 32 bits, so this shows only in the choice of an overload.

use super::Checker;
use crate::Scalar;
use crate::syntax::{self, ExprKind, Literal, UnaryOp};
use crate::typed::Expr;

impl Checker<'_> {
    /// Gives operands the precision that they have in common: a `half` stays one only among its like and literals.
    pub(super) fn meet_half(&mut self, operands: &mut [(&syntax::Expr, &mut Expr)]) {
        if self.meet_sized(operands) {
            return;
        }
        let has = |scalar| operands.iter().any(|(_, operand)| operand.ty.scalar() == Some(scalar));
        if !has(Scalar::Half) || operands.iter().any(|(_, operand)| operand.ty.scalar().is_none()) {
            return;
        }
        let typing = self.context.typing;
        let mut others = operands.iter().filter(|(_, operand)| operand.ty.scalar() != Some(Scalar::Half));
        if (typing.literals_adapt.is_none() && others.clone().next().is_some())
            || (!typing.keeps_half
                && (has(Scalar::Bool) || operands.iter().any(|(_, one)| one.ty.size() > 1)))
        {
            self.context.open_halves += 1;
        }
        let stays_half = others
            .all(|(source, _)| typing.literals_adapt == Some(true) && self.literal_type(source).is_some());
        let common = if stays_half { Scalar::Half } else { Scalar::Float };
        for (_, operand) in operands {
            let ty = operand.ty.with_scalar(common);
            let given = std::mem::replace(*operand, super::conversion::literal(0, common, operand.span));
            **operand = self.convert(given, &ty);
        }
    }

    /// Notes a `half` that a literal or an intrinsic gives, which some compilers make a `float`.
    pub(super) fn note_half(&mut self, result: Expr) -> Expr {
        if result.ty.scalar() == Some(Scalar::Half) && !self.context.typing.keeps_half {
            self.context.open_halves += 1;
        }
        result
    }

    /// `int` or `float`, if the value of `source` comes only from literals with no suffix.
    pub(super) fn literal_type(&self, source: &syntax::Expr) -> Option<Scalar> {
        // The right side first, because chains of operators grow to the left.
        let both = |left, right| Some(self.literal_type(right)?.max(self.literal_type(left)?));
        match &source.kind {
            ExprKind::Literal(literal) => match self.suffixed(*literal) {
                Literal::Int { .. } | Literal::Huge(_) => Some(Scalar::Int),
                Literal::Float(_) => Some(Scalar::Float),
                _ => None,
            },
            ExprKind::Unary(UnaryOp::Not, _) => None,
            ExprKind::Unary(_, value) | ExprKind::Comma(_, value) | ExprKind::Member(value, _) => {
                self.literal_type(value)
            }
            ExprKind::Binary(op, ..) if op.is_comparison() || op.is_logical() => None,
            ExprKind::Binary(_, left, right) | ExprKind::Conditional(_, left, right) => both(left, right),
            ExprKind::Call(name, arguments) if self.overloads(None, name).is_empty() => {
                let greatest = |so_far: Scalar, next| Some(so_far.max(self.literal_type(next)?));
                let values = arguments.get(usize::from(name == "select")..)?;
                let common = values.iter().try_fold(Scalar::Int, greatest)?;
                super::intrinsic::keeps_type(name, common).then_some(common)
            }
            _ => None,
        }
    }
}
