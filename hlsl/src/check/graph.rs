//! The call graph: no recursion, a bounded depth and size, and what the entry point reaches.

use super::Checker;
use crate::error::{Result, invalid};
use crate::typed::{Entry, Expr, ExprKind, Function, FunctionId, Stage, Stmt, StmtKind};
use crate::{Span, limits};

struct Call {
    callee: FunctionId,
    /// How deep the call lies in its function.
    level: usize,
    span: Span,
}

/// The calls that a function makes, and how deep and large its own tree is.
#[derive(Default)]
struct Outline {
    calls: Vec<Call>,
    height: usize,
    size: usize,
}

impl Outline {
    fn of(function: &Function) -> Self {
        let mut outline = Self::default();
        function.body.iter().for_each(|statement| outline.statement(statement, 1));
        outline
    }

    fn statement(&mut self, statement: &Stmt, level: usize) {
        (self.height, self.size) = (self.height.max(level), self.size + 1);
        statement.expressions().into_iter().for_each(|expr| self.expression(expr, level + 1));
        statement.children().into_iter().for_each(|child| self.statement(child, level + 1));
    }

    fn expression(&mut self, expr: &Expr, level: usize) {
        (self.height, self.size) = (self.height.max(level), self.size + 1);
        if let ExprKind::Call(callee, _) = expr.kind {
            self.calls.push(Call { callee, level, span: expr.span });
        }
        expr.children().into_iter().for_each(|child| self.expression(child, level + 1));
    }
}

/// Every function, after all that it calls.
pub(super) fn callees_first(functions: &[Function]) -> Result<Vec<FunctionId>> {
    let mut outlines: Vec<Outline> = functions.iter().map(Outline::of).collect();
    let (mut entered, mut done) = (vec![false; functions.len()], vec![false; functions.len()]);
    let mut order = Vec::with_capacity(functions.len());
    let mut stack: Vec<usize> = (0..functions.len()).rev().collect();
    while let Some(&caller) = stack.last() {
        entered[caller] = true;
        let Some(&Call { callee: FunctionId(callee), level, span }) = outlines[caller].calls.last() else {
            if !std::mem::replace(&mut done[caller], true) {
                order.push(FunctionId(caller));
            }
            stack.pop();
            continue;
        };
        if done[callee] {
            outlines[caller].height = outlines[caller].height.max(level + outlines[callee].height);
            limits::CALL_NESTING.check(outlines[caller].height, span)?;
            outlines[caller].size += outlines[callee].size;
            limits::CALL_TREE.check(outlines[caller].size, span)?;
            outlines[caller].calls.pop();
        } else if entered[callee] {
            return invalid(format!("`{}` is called recursively", functions[callee].name), span);
        } else {
            stack.push(callee);
        }
    }
    Ok(order)
}

impl Checker<'_> {
    /// Checks the code that can run, and says for each variable whether that code uses it.
    pub(super) fn reachable(&self, entry: &Entry) -> Result<Vec<bool>> {
        let (mut used, mut reached) = (vec![false; self.variables.len()], vec![false; self.functions.len()]);
        let mut pending: Vec<&Stmt> =
            self.statics.iter().chain(&self.functions[entry.function.0].body).collect();
        while let Some(statement) = pending.pop() {
            if matches!(statement.kind, StmtKind::Discard) && entry.stage != Stage::Pixel {
                return invalid("only a pixel shader can discard", statement.span);
            }
            pending.extend(statement.children());
            let mut calls = Vec::new();
            for root in statement.expressions() {
                root.walk(&mut |expr| match expr.kind {
                    ExprKind::Variable(id) => used[id.0] = true,
                    ExprKind::Call(id, _) if !std::mem::replace(&mut reached[id.0], true) => {
                        calls.push((id, expr.span))
                    }
                    _ => {}
                });
            }
            for (FunctionId(callee), span) in calls {
                if self.signatures[callee].source.body.is_none() {
                    return invalid(
                        format!("`{}` is declared but never defined", self.functions[callee].name),
                        span,
                    );
                }
                pending.extend(&self.functions[callee].body);
            }
        }
        Ok(used)
    }
}
