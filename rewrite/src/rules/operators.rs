//! Operators, spelled out or worked out.

use hlslsmith_hlsl::syntax::{Expr, ExprKind, Literal, UnaryOp};
use hlslsmith_hlsl::{Scalar, Type, typed};

use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, is_literal};

pub(crate) fn comma(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Comma(first, second) = &expr.kind else { return None };
    let is_alone = s.parent_expr(expr).is_none();
    s.hoist(expr, &(s.code(first) + ";"), &if is_alone { s.argument(second) } else { s.operand(second) })
}

pub(crate) fn step(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Step(step, place), typed::ExprKind::Step(..)) = (&expr.kind, &s.typed(expr)?.kind) else {
        return None;
    };
    require((s.is_dropped(expr) || !step.is_postfix()) && s.finding(place).is_pure())?;
    Some(s.replace_loosely(expr, &format!("{0} = {0} {1} 1", s.operand(place), step.operator().spelling())))
}

pub(crate) fn compound(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Assign(Some(op), place, value), typed::ExprKind::Compound(..)) =
        (&expr.kind, &s.typed(expr)?.kind)
    else {
        return None;
    };
    require(s.finding(place).is_pure() && s.effects(place).commutes_with(&s.effects(value)))?;
    Some(s.replace_loosely(
        expr,
        &format!("{0} = {0} {1} {2}", s.operand(place), op.spelling(), s.operand(value)),
    ))
}

pub(crate) fn negation(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Unary(UnaryOp::Negate, operand) = &expr.kind else { return None };
    require(!is_literal(operand))?;
    match s.ty(operand)?.scalar()? {
        Scalar::Float => Some(s.replace_loosely(expr, &format!("{} * -1.0f", s.operand(operand)))),
        Scalar::Int | Scalar::Uint => Some(s.replace_loosely(expr, &format!("0 - {}", s.operand(operand)))),
        _ => None,
    }
}

fn literal(scalar: Scalar, word: u32) -> Option<String> {
    let float = f32::from_bits(word);
    match scalar {
        Scalar::Bool => Some((word != 0).to_string()),
        Scalar::Uint => Some(format!("{word}u")),
        Scalar::Int if word == 1 << 31 => Some("-2147483647 - 1".into()),
        Scalar::Int => Some(word.cast_signed().to_string()),
        Scalar::Float if float.is_normal() || float == 0.0 => Some(format!("{float:?}f")),
        _ => None,
    }
}

pub(crate) fn constant(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let is_worked_out = match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, it) => matches!(it.kind, ExprKind::Literal(Literal::Uint(_))),
        ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Conditional(..)
        | ExprKind::Call(..)
        | ExprKind::Member(..) => true,
        _ => false,
    };
    // Compilers work out literals among themselves with more bits.
    let is_part = is_literal(expr) && s.parent_expr(expr).is_some_and(is_literal);
    require(is_worked_out && !is_part && !s.is_dropped(expr) && s.effects(expr).is_constant())?;
    let ty @ (Type::Scalar(scalar) | Type::Vector(scalar, _)) = s.ty(expr)? else { return None };
    let parts =
        s.value(expr)?.iter().map(|&word| literal(*scalar, word)).collect::<Option<Vec<_>>>()?.join(", ");
    // An `int` literal would take its type from what is beside it.
    let is_plain = matches!(ty, Type::Scalar(_)) && (*scalar != Scalar::Int || s.parent_expr(expr).is_none());
    Some(match is_plain {
        true if parts.starts_with('-') => s.replace_loosely(expr, &parts),
        true if s.parent_expr(expr).is_none_or(|it| !matches!(it.kind, ExprKind::Member(..))) => {
            s.replace(expr, &parts)
        }
        _ => s.replace(expr, &format!("{ty}({parts})")),
    })
}
