//! Edits of one expression: replace it by an operand or by a constant, or make its operator plainer.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Literal, Step, UnaryOp};
use hlslsmith_hlsl::walk::{exprs, operands};

use super::Edits;
use crate::shader::integer;

pub(super) fn propose(edits: &mut Edits) {
    let shader = edits.shader;
    for expr in exprs(shader.unit()) {
        if let ExprKind::Literal(literal) = expr.kind {
            for value in plainer_values(literal) {
                edits.replace_expr("plainer constant", expr, integer(value));
            }
            continue;
        }
        edits.replace_expr("value it had", expr, shader.constant(expr));
        for value in [0, 1] {
            edits.replace_expr("small constant", expr, integer(value));
        }
        for operand in operands(expr) {
            edits.replace_expr("operand", expr, operand.clone());
            for inner in operands(operand).into_iter().filter(|inner| !is_literal(inner)) {
                edits.replace_expr("inner operand", expr, inner.clone());
            }
        }
        if let Some(joined) = join_constants(expr) {
            edits.replace_expr("join constants", expr, joined);
        }
        for kind in plainer_forms(&expr.kind) {
            edits.replace_expr("plainer operator", expr, Expr { kind, span: expr.span });
        }
    }
}

/// `x * 3 * 5` as `x * 15`, and likewise a sum. Unwrapping a hash's loop leaves such chains.
fn join_constants(expr: &Expr) -> Option<Expr> {
    let ExprKind::Binary(op, left, last) = &expr.kind else { return None };
    let ExprKind::Binary(inner, operand, first) = &left.kind else { return None };
    let word = |expr: &Expr| match expr.kind {
        ExprKind::Literal(Literal::Int { value, .. }) => Some((value, false)),
        ExprKind::Literal(Literal::Uint(value)) => Some((value, true)),
        _ => None,
    };
    let ((first, first_is_unsigned), (last, last_is_unsigned)) = (word(first)?, word(last)?);
    let value = match (op, inner) {
        (BinaryOp::Add, BinaryOp::Add) => first.wrapping_add(last),
        (BinaryOp::Multiply, BinaryOp::Multiply) => first.wrapping_mul(last),
        _ => return None,
    };
    let is_unsigned = first_is_unsigned || last_is_unsigned;
    let constant = if is_unsigned { ExprKind::Literal(Literal::Uint(value)).into() } else { integer(value) };
    Some(ExprKind::Binary(*op, operand.clone(), Box::new(constant)).into())
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(_))
}

fn plainer_values(literal: Literal) -> Vec<u32> {
    let value = match literal {
        Literal::Bool(value) => value.into(),
        Literal::Int { value, .. } | Literal::Uint(value) => value,
        Literal::Huge(value) | Literal::Int64(value) | Literal::Uint64(value) => value as u32,
        Literal::Half(value) | Literal::Single(value) => value as u32,
        Literal::Float(value) | Literal::Double(value) => value as u32,
    };
    smaller_words(value).chain([value]).collect()
}

/// A few words below `word`, smallest first. Taking one of them leaves at most half the digits or half the
/// value, so a word settles in a few steps.
pub(super) fn smaller_words(word: u32) -> impl Iterator<Item = u32> {
    let smaller = if word > 256 { word.isqrt() } else { word / 2 };
    [0, 1, 2, smaller].into_iter().filter(move |&each| each < word)
}

fn plainer_forms(kind: &ExprKind) -> Vec<ExprKind> {
    let increment = |place: &Expr| ExprKind::Step(Step::PostIncrement, Box::new(place.clone()));
    match kind {
        ExprKind::Unary(_, operand) => vec![ExprKind::Unary(UnaryOp::Not, operand.clone())],
        ExprKind::Step(step, place) => {
            let postfix =
                if step.operator() == BinaryOp::Add { Step::PostIncrement } else { Step::PostDecrement };
            vec![increment(place), ExprKind::Step(postfix, place.clone())]
        }
        ExprKind::Binary(op, left, right) => {
            let binary = |op| ExprKind::Binary(op, left.clone(), right.clone());
            match op {
                BinaryOp::Equal => vec![ExprKind::Unary(UnaryOp::Not, left.clone()), binary(BinaryOp::Less)],
                BinaryOp::Greater | BinaryOp::GreaterEqual => {
                    vec![ExprKind::Binary(BinaryOp::Less, right.clone(), left.clone())]
                }
                BinaryOp::LessEqual | BinaryOp::NotEqual => vec![binary(BinaryOp::Less)],
                BinaryOp::Subtract => {
                    vec![ExprKind::Unary(UnaryOp::Negate, right.clone()), binary(BinaryOp::Add)]
                }
                BinaryOp::Or => vec![binary(BinaryOp::Add), binary(BinaryOp::And)],
                _ => vec![binary(BinaryOp::Add)],
            }
        }
        ExprKind::Assign(op, place, value) => {
            let assign = |op| ExprKind::Assign(op, place.clone(), value.clone());
            let mut forms = vec![increment(place), assign(None), assign(op.and(Some(BinaryOp::Add)))];
            match (op, &value.kind) {
                (Some(op), _) => forms.push(ExprKind::Binary(*op, place.clone(), value.clone())),
                (None, ExprKind::Binary(op, left, right)) => {
                    forms.extend(
                        [right, left].map(|each| ExprKind::Assign(Some(*op), place.clone(), each.clone())),
                    );
                }
                (None, _) => {}
            }
            forms
        }
        ExprKind::Conditional(condition, then, otherwise) => {
            [(condition, then), (condition, otherwise), (then, otherwise)]
                .map(|(left, right)| ExprKind::Binary(BinaryOp::Add, left.clone(), right.clone()))
                .into()
        }
        ExprKind::Member(base, _) | ExprKind::Index(base, _) => {
            vec![ExprKind::Member(base.clone(), "x".into())]
        }
        ExprKind::Construct(ty, operands) => {
            operands.iter().map(|each| ExprKind::Cast(ty.clone(), Box::new(each.clone()))).collect()
        }
        _ => Vec::new(),
    }
}
