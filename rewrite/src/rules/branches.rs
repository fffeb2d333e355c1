//! Other ways to choose, written as `if`.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Stmt, StmtKind, SwitchArm};
use hlslsmith_hlsl::{Type, typed};

use super::flow::{Exits, always_jumps, is_unique, leaks};
use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, declare};

pub(crate) fn invert(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let StmtKind::If { condition, then, otherwise: Some(otherwise) } = &stmt.kind else { return None };
    let block = |head: &str, body: &Stmt| s.layout.block(head, &[&s.inside(body, Edit::default())]);
    let head = format!("{}if (!{})", s.attributes(stmt), s.operand(condition));
    Some(s.replace_one(stmt, &[block(&head, otherwise), block("else", then)].join(s.layout.gap())))
}

/// Whether the operands that an `if` would skip are skipped already, or nothing can tell.
fn may_skip(s: &Survey<'_>, expr: &Expr, operands: &[&Expr]) -> Option<()> {
    use typed::ExprKind::{Binary, Conditional, Select, ShortCircuit};
    match &s.typed(expr)?.kind {
        Conditional(..) | ShortCircuit(..) => Some(()),
        Select(first, ..) | Binary(_, first, _) if matches!(first.ty, Type::Scalar(_)) => {
            require(operands.iter().map(|it| s.effects(it)).all(|it| it.is_pure() && !it.sees_lanes))
        }
        _ => None,
    }
}

pub(crate) fn conditional_as_if(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Conditional(condition, then, otherwise) = &expr.kind else { return None };
    may_skip(s, expr, &[then, otherwise])?;
    let name = s.fresh("chosen");
    let block =
        |head: &str, value: &Expr| s.layout.block(head, &[&format!("{name} = {};", s.argument(value))]);
    let choice =
        [block(&format!("if ({})", s.code(condition)), then), block("else", otherwise)].join(s.layout.gap());
    s.hoist(expr, &format!("{};\n{choice}", declare(s.ty(expr)?, &name)?), &name)
}

pub(crate) fn logic_as_if(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) = &expr.kind else { return None };
    may_skip(s, expr, &[right])?;
    let (name, not) = (s.fresh("holds"), if *op == BinaryOp::Or { "!" } else { "" });
    let second = s.layout.block(&format!("if ({not}{name})"), &[&format!("{name} = {};", s.argument(right))]);
    s.hoist(expr, &format!("bool {name} = {};\n{second}", s.argument(left)), &name)
}

/// The `break` with which a list of statements ends.
fn last_break(body: &[Stmt]) -> Option<&Stmt> {
    let last = body.last()?;
    match &last.kind {
        StmtKind::Break => Some(last),
        StmtKind::Block(inner) => last_break(inner),
        _ => None,
    }
}

fn arm_code(s: &Survey<'_>, arm: &SwitchArm) -> String {
    let inner = last_break(&arm.body).map_or(Edit::default(), |it| s.layout.cut(s.range(it)));
    let (Some(first), Some(last)) = (arm.body.first(), arm.body.last()) else { return String::new() };
    let start = inner.0.iter().fold(s.range(first).start, |start, it| start.min(it.range.start));
    s.layout.take(start..s.range(last).end, inner)
}

pub(crate) fn switch_as_if(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let StmtKind::Switch { selector, arms } = &stmt.kind else { return None };
    let all = || arms.iter().flat_map(|arm| &arm.body);
    let ends = |arm: &SwitchArm| arm.body.iter().any(always_jumps);
    // Arms share one scope.
    let earlier = &arms[..arms.len().checked_sub(1)?];
    require(
        !earlier
            .iter()
            .flat_map(|arm| &arm.body)
            .any(|it| matches!(it.kind, StmtKind::Declaration(_)) || leaks(s, it)),
    )?;
    // An arm that another runs into is written twice, which would part the lanes that meet in it.
    require(earlier.iter().all(ends) || !is_unique(stmt) && !s.effects_in(stmt).sees_lanes)?;
    let exits = Exits::of(all());
    let needs_loop = exits.breaks.len() > arms.iter().filter_map(|arm| last_break(&arm.body)).count();
    require(!needs_loop || exits.continues.is_empty())?;

    let name = s.fresh("selector");
    let (mut chain, mut default) = (Vec::new(), None);
    for (index, arm) in arms.iter().enumerate() {
        let length = arms[index..].iter().position(ends).map_or(arms.len() - index, |last| last + 1);
        let body =
            arms[index..index + length].iter().map(|arm| arm_code(s, arm)).collect::<Vec<_>>().join("\n");
        let tests = arm.labels.iter().map(|label| Some(format!("{name} == {}", s.operand(label.as_ref()?))));
        match tests.collect::<Option<Vec<_>>>() {
            Some(tests) => chain.push(s.layout.block(&format!("if ({})", tests.join(" || ")), &[&body])),
            None => default = Some(body),
        }
    }
    let mut code = chain.join(&format!("{}else ", s.layout.gap()));
    if let Some(body) = default {
        code += &if chain.is_empty() {
            s.layout.block("", &[&body])
        } else {
            s.layout.gap().to_owned() + &s.layout.block("else", &[&body])
        };
    }
    let code = if needs_loop { s.once(&code) } else { code };
    s.replace_stmt(
        stmt,
        &format!("{} = {};\n{code}", declare(&s.converted(selector)?.ty, &name)?, s.argument(selector)),
    )
}
