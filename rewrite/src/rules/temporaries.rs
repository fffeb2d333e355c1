//! Parts of an expression, computed beforehand into variables.

use hlslsmith_hlsl::Type;
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Stmt, StmtKind};
use hlslsmith_hlsl::typed::{self, Direction};
use hlslsmith_hlsl::walk::Node;

use super::flow::mentioned;
use super::require;
use crate::edit::Edit;
use crate::survey::{Survey, declare, is_literal, is_place};

fn temporary(s: &Survey<'_>, expr: &Expr, stem: &str) -> Option<Edit> {
    require(!s.is_stored(expr) && !s.is_dropped(expr) && !matches!(expr.kind, ExprKind::List(_)))?;
    // It marks the index only where it stands.
    require(!mentioned(expr).contains("NonUniformResourceIndex"))?;
    let name = s.fresh(stem);
    s.hoist(expr, &format!("{} = {};", declare(s.ty(expr)?, &name)?, s.argument(expr)), &name)
}

fn is_index(s: &Survey<'_>, expr: &Expr) -> bool {
    s.parent_expr(expr)
        .is_some_and(|it| matches!(&it.kind, ExprKind::Index(_, index) if index.id() == expr.id()))
}

/// A constant is left alone, since an offset must be one.
fn is_computed(s: &Survey<'_>, expr: &Expr) -> bool {
    let is_load = matches!(&expr.kind, ExprKind::Index(base, _) if s.ty(base).is_some_and(|it| it.resource().is_some()));
    (is_load || !is_place(expr)) && !s.effects(expr).is_constant()
}

pub(crate) fn index(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    require(is_index(s, expr) && !matches!(expr.kind, ExprKind::Name(_)) && !s.effects(expr).is_constant())?;
    temporary(s, expr, "index")
}

pub(crate) fn argument(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    require(s.parent_expr(expr)?.call().is_some() && is_computed(s, expr))?;
    temporary(s, expr, "argument")
}

pub(crate) fn operand(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let is_operand = match s.parent(expr)? {
        Node::Expr(parent) => parent.call().is_none() && !is_index(s, expr),
        Node::Stmt(Stmt { kind, .. }) => matches!(kind, StmtKind::If { .. } | StmtKind::Switch { .. }),
        _ => false,
    };
    require(is_operand && is_computed(s, expr))?;
    temporary(s, expr, "operand")
}

pub(crate) fn literal(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let parent = s.parent_expr(expr)?;
    require(
        matches!(expr.kind, ExprKind::Literal(_))
            && matches!(parent.kind, ExprKind::Binary(..) | ExprKind::Call(..)),
    )?;
    // Compilers work out literals among themselves with more bits.
    require(!is_literal(parent))?;
    temporary(s, expr, "number")
}

pub(crate) fn step(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Step(step, place), typed::ExprKind::Step(..)) = (&expr.kind, &s.typed(expr)?.kind) else {
        return None;
    };
    require(!s.is_dropped(expr) && s.finding(place).is_pure())?;
    let (name, place, op) = (s.fresh("stepped"), s.operand(place), step.spelling());
    let update =
        if step.is_postfix() { format!("{place}{op};") } else { format!("{op}{name};\n{place} = {name};") };
    s.hoist(expr, &format!("{} = {place};\n{update}", declare(s.ty(expr)?, &name)?), &name)
}

pub(crate) fn assignment(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Assign(None, place, value), typed::ExprKind::Assign(..)) =
        (&expr.kind, &s.typed(expr)?.kind)
    else {
        return None;
    };
    require(!s.is_dropped(expr))?;
    let name = s.fresh("assigned");
    s.hoist(
        expr,
        &format!("{} = {};\n{} = {name};", declare(s.ty(expr)?, &name)?, s.argument(value), s.code(place)),
        &name,
    )
}

/// Whether the arguments that a call writes to are the same places before and after it.
pub(super) fn has_steady_places(s: &Survey<'_>, call: &Expr) -> bool {
    let effects = s.effects(call);
    let mut places = call.call().into_iter().flat_map(|it| it.1).filter(|it| s.is_stored(it));
    places.all(|it| is_place(it) && s.finding(it).commutes_with(&effects))
}

pub(crate) fn outputs(s: &Survey<'_>, expr: &Expr) -> Option<Edit> {
    let (ExprKind::Call(callee, arguments), typed::ExprKind::Call(function, _)) =
        (&expr.kind, &s.typed(expr)?.kind)
    else {
        return None;
    };
    let function = &s.program.functions[function.0];
    require(
        !function.is_method
            && function.parameters.len() == arguments.len()
            && has_steady_places(s, expr)
            && arguments.iter().all(|it| s.effects(it).is_pure()),
    )?;
    let (mut before, mut passed, mut after) = (String::new(), Vec::new(), String::new());
    for (argument, parameter) in arguments.iter().zip(&function.parameters) {
        if parameter.direction == Direction::In {
            passed.push(s.argument(argument));
            continue;
        }
        let (name, place) = (s.fresh("copy"), s.code(argument));
        let first =
            if parameter.direction == Direction::InOut { format!(" = {place}") } else { String::new() };
        before += &format!("{}{first};\n", declare(s.ty(argument)?, &name)?);
        after += &format!("\n{place} = {name};");
        passed.push(name.into());
    }
    require(!after.is_empty())?;
    let call = format!("{callee}({});", passed.join(", "));
    if function.result == Type::Void {
        return s.hoist(expr, &format!("{before}{call}{after}"), "");
    }
    let name = s.fresh("result");
    s.hoist(expr, &format!("{before}{} = {call}{after}", declare(s.ty(expr)?, &name)?), &name)
}
