//! Attributes, added and removed. Only the count of `[unroll(n)]` has a meaning.

use hlslsmith_hlsl::syntax::{Attribute, BinaryOp, Expr, ExprKind, Literal, Stmt, StmtKind};
use hlslsmith_hlsl::walk::{exprs, stmts};

use super::flow::{Exits, is_loop};
use super::loops::Loop;
use super::require;
use crate::edit::Edit;
use crate::survey::Survey;

const LONGEST_UNROLLED: u32 = 8;

pub(super) fn unrolling(stmt: &Stmt) -> Option<&Attribute> {
    stmt.attributes.iter().find(|it| it.name.eq_ignore_ascii_case("unroll"))
}

/// The n of `[unroll(n)]`.
pub(super) fn count_of(stmt: &Stmt) -> Option<&Expr> {
    unrolling(stmt)?.arguments.first()
}

fn set(s: &Survey<'_>, stmt: &Stmt, name: &str) -> Option<Edit> {
    require(
        count_of(stmt).is_none() && !stmt.attributes.iter().any(|it| it.name.eq_ignore_ascii_case(name)),
    )?;
    Some(s.layout.put(s.range(stmt).start..stmt.span.start as usize, &format!("[{name}] ")))
}

/// fxc takes derivatives only in code that it may flatten and unroll.
fn may_diverge(s: &Survey<'_>, stmt: &Stmt) -> bool {
    !s.program.interface.takes_derivatives || !s.effects_in(stmt).sees_lanes
}

pub(crate) fn none(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let is_hint = count_of(stmt).is_none() || s.rules().unroll_count_truncates == Some(false);
    require(!stmt.attributes.is_empty() && is_hint)?;
    Some(s.layout.put(s.range(stmt).start..stmt.span.start as usize, ""))
}

pub(crate) fn keep_loop(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    require(is_loop(stmt) && may_diverge(s, stmt))?;
    set(s, stmt, "loop")
}

pub(crate) fn unroll(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let Loop { init, condition, iterator, body, .. } = Loop::of(stmt)?;
    let is_small = |expr: &Expr| matches!(expr.kind, ExprKind::Literal(Literal::Int { value, .. } | Literal::Uint(value)) if value <= LONGEST_UNROLLED);
    let (
        StmtKind::Declaration(init),
        ExprKind::Binary(BinaryOp::Less, counter, bound),
        ExprKind::Step(step, stepped),
    ) = (&init?.kind, &condition?.kind, &iterator?.kind)
    else {
        return None;
    };
    let [variable] = &init.declarators[..] else { return None };
    let is_counter = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(name) if *name == variable.name);
    require(is_small(variable.initializer.as_ref()?) && is_small(bound) && step.operator() == BinaryOp::Add)?;
    require(
        is_counter(counter)
            && is_counter(stepped)
            && !exprs(body).any(|it| is_counter(it) && s.is_stored(it)),
    )?;
    set(s, stmt, "unroll")
}

pub(crate) fn branch(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    require(matches!(stmt.kind, StmtKind::If { .. }) && may_diverge(s, stmt))?;
    set(s, stmt, "branch")
}

pub(crate) fn flatten(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    require(matches!(stmt.kind, StmtKind::If { .. }) && Exits::of([stmt]).is_empty())?;
    let (effects, is_simple) =
        (s.effects_in(stmt), |it: &Stmt| !is_loop(it) && (it.id() == stmt.id() || it.attributes.is_empty()));
    require(!effects.writes_world() && !effects.sees_lanes && stmts(stmt).all(is_simple))?;
    set(s, stmt, "flatten")
}

pub(crate) fn unroll_count(s: &Survey<'_>, stmt: &Stmt) -> Option<Edit> {
    let (it, count) = (Loop::of(stmt)?, count_of(stmt)?);
    let is_zero = matches!(count.kind, ExprKind::Literal(Literal::Int { value: 0, .. } | Literal::Uint(0)));
    require(s.rules().unroll_count_truncates == Some(true) && !is_zero)?;
    let (trips, count) = (s.fresh("trips"), s.operand(count));
    if !it.tests_first {
        let body = s.layout.block("do", &[&s.inside(it.body, Edit::default())]);
        let test = format!("while ({} && ++{trips} < {count});", s.operand(it.condition?));
        return s.replace_stmt(stmt, &format!("int {trips} = 0;\n{body}{}{test}", s.layout.gap()));
    }
    let iterator = it.iterator.map_or(String::new(), |it| s.code(it) + ", ") + &format!("{trips}++");
    let (limit, body) = (format!("if ({trips} == {count}) break;"), s.inside(it.body, Edit::default()));
    let repeat = s.layout.block(&it.head(s, "", &iterator), &[&limit, &it.test(s), &body]);
    s.replace_stmt(stmt, &format!("int {trips} = 0;\n{repeat}"))
}
