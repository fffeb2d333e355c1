//! Moves the work of an expression into statements before the one that holds it.

use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Modifier, Stmt, StmtKind};
use hlslsmith_hlsl::walk::{Names, Node, mention, operands};

use super::Survey;
use crate::edit::Edit;

impl<'a> Survey<'a> {
    /// The statement before which `expr` may run instead: it runs once whenever that does, and whatever might run
    /// before it does not care.
    pub(crate) fn host(&self, expr: &Expr) -> Option<&'a Stmt> {
        let (effects, mut child) = (self.effects(expr), expr.id());
        for node in self.ancestors(expr) {
            match node {
                Node::Expr(parent) => {
                    let all = operands(parent);
                    let is_first = all.first()?.id() == child;
                    let commutes = |other: &Expr| {
                        let is_target =
                            matches!(&parent.kind, ExprKind::Assign(_, place, _) if place.id() == other.id());
                        let theirs = if is_target { self.finding(other) } else { self.effects(other) };
                        other.id() == child || theirs.commutes_with(&effects)
                    };
                    let may_move = match &parent.kind {
                        ExprKind::Comma(..) if is_first => true,
                        ExprKind::Conditional(..) | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                            is_first
                        }
                        ExprKind::SizeOf(_) => false,
                        _ => all.into_iter().all(commutes),
                    };
                    may_move.then_some(())?;
                }
                Node::Declarator(declarator) => {
                    let mut names = Names::default();
                    mention(expr, &mut names);
                    (declarator.initializer.as_ref()?.id() == child && !names.contains(&declarator.name))
                        .then_some(())?;
                }
                Node::Declaration(it) => {
                    // A constant may be the length of an array or the label of a case.
                    let is_constant = it.modifiers.contains(&Modifier::Const)
                        && !self.program.is_run_time(self.converted(expr)?);
                    let is_plain = !it.modifiers.contains(&Modifier::Static) && !is_constant;
                    (is_plain && it.declarators.first()?.id() == child).then_some(())?;
                }
                Node::Stmt(stmt) if self.starts_for(stmt) => return self.parent_stmt(stmt),
                Node::Stmt(stmt) => {
                    let repeats = matches!(
                        stmt.kind,
                        StmtKind::For { .. } | StmtKind::While { .. } | StmtKind::Do { .. }
                    );
                    return (!repeats).then_some(stmt);
                }
                _ => return None,
            }
            child = node.id()?;
        }
        None
    }

    /// Runs `work` before the host of `expr`, and puts the operand `rest` in its place.
    pub(crate) fn hoist(&self, expr: &Expr, work: &str, rest: &str) -> Option<Edit> {
        let host = self.host(expr)?;
        if matches!(&host.kind, StmtKind::Expr(whole) if whole.id() == expr.id()) && rest.is_empty() {
            return self.replace_stmt(host, work);
        }
        (!rest.is_empty()).then_some(())?;
        let before = self.layout.put_before(self.range(host).start, work);
        self.braced(host, before.and(self.layout.put(self.with_parentheses(expr), rest)))
    }
}
