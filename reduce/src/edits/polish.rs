//! Edits that pair any two parts of a shader. They are too many for a long shader, and each gains little, but
//! they lead out of shapes in which every part is needed by another.

use hlslsmith_hlsl::syntax::{Expr, ExprKind, Stmt, StmtKind, UnaryOp};
use hlslsmith_hlsl::walk::{Node, exprs, nodes, operands, stmts};

use super::places::{bases, target, variables};
use super::{Edits, change_stmt, replace_expr, sequence};
use crate::shader::integer;

const MOST_TOKENS: usize = 120;

pub(super) fn propose(edits: &mut Edits) {
    let unit = edits.shader.unit();
    if edits.shader.cost.tokens > MOST_TOKENS {
        return;
    }
    let variables = variables(unit);
    for expr in exprs(unit).filter(|expr| !operands(*expr).is_empty()) {
        for variable in &variables {
            edits.replace_expr("any variable", expr, ExprKind::Name(variable.name().clone()).into());
        }
        for inner in exprs(expr).skip(1).filter(|inner| !operands(*inner).is_empty()) {
            edits.replace_expr("any operand", expr, inner.clone());
        }
    }
    nodes(unit).flat_map(unused_values).for_each(|write| sink(edits, write));
    stmts(unit).for_each(|stmt| lift_conditions(edits, stmt));
}

/// The expressions directly below `node` that run only for their effects.
fn unused_values(node: Node<'_>) -> Option<&Expr> {
    match node {
        Node::Stmt(Stmt {
            kind: StmtKind::Expr(expr) | StmtKind::For { iterator: Some(expr), .. }, ..
        }) => Some(expr),
        Node::Expr(Expr { kind: ExprKind::Comma(left, _), .. }) => Some(left),
        _ => None,
    }
}

/// Proposes to move a write to where its variable is read: `i++; return i;` becomes `return i++;`.
fn sink<'a>(edits: &mut Edits<'a>, write: &'a Expr) {
    let Some(Expr { kind: ExprKind::Name(name), .. }) = target(write).and_then(|place| bases(place).last())
    else {
        return;
    };
    let is_read = |expr: &&Expr| {
        matches!(&expr.kind, ExprKind::Name(other) if other == name)
            && exprs(write).all(|inner| inner.id() != expr.id())
    };
    for read in exprs(edits.shader.unit()).filter(is_read) {
        edits.unit("sink write", write.id(), 2, move |unit| {
            replace_expr(unit, write.id(), &integer(0));
            replace_expr(unit, read.id(), write);
        });
    }
}

/// Proposes that a loop tests the condition of a branch in its body, or its opposite, in place of that branch.
fn lift_conditions<'a>(edits: &mut Edits<'a>, repeat: &'a Stmt) {
    let (StmtKind::For { body, .. } | StmtKind::While { body, .. } | StmtKind::Do { body, .. }) =
        &repeat.kind
    else {
        return;
    };
    for branch in stmts(body) {
        let StmtKind::If { condition, then, .. } = &branch.kind else { continue };
        let opposite = match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => (**operand).clone(),
            _ => ExprKind::Unary(UnaryOp::Not, Box::new(condition.clone())).into(),
        };
        let nothing = || sequence(Vec::new());
        for (condition, rest) in
            [(opposite, nothing()), (condition.clone(), nothing()), (condition.clone(), (**then).clone())]
        {
            edits.unit("lift condition", branch.id(), 4, move |unit| {
                change_stmt(unit, branch.id(), |stmt| stmt.clone_from(&rest));
                change_stmt(unit, repeat.id(), |stmt| match &mut stmt.kind {
                    StmtKind::For { condition: test, .. } => *test = Some(condition.clone()),
                    StmtKind::While { body, .. } | StmtKind::Do { body, .. } => {
                        stmt.kind = StmtKind::While { condition: condition.clone(), body: body.clone() };
                    }
                    _ => {}
                });
            });
        }
    }
}
