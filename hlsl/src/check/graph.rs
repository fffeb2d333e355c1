//! The call graph: no recursion, a bounded depth and size, and what the entry point reaches.

use hlslsmith_machine::{Access, Role, Stage};

use super::Checker;
use super::team::Team;
use crate::error::{Result, invalid, unsupported};
use crate::typed::{Expr, ExprKind, Function, FunctionId, Stmt, StmtKind, Storage, VariableId};
use crate::{Span, Type, limits};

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

/// What the code that can run does.
#[derive(Default)]
pub(super) struct Reach {
    /// For each variable.
    pub(super) used: Vec<bool>,
    /// The type of each buffer whose counter is used, with its global variable if that is plain to see.
    pub(super) counted: Vec<(Option<VariableId>, Type)>,
    pub(super) takes_derivatives: bool,
    pub(super) team: Team,
    pub(super) discards: bool,
}

impl Checker<'_> {
    /// Also checks that code.
    pub(super) fn reachable(&self, entry: FunctionId, stage: Stage) -> Result<Reach> {
        let mut reach = Reach { used: vec![false; self.variables.len()], ..Reach::default() };
        let mut reached = vec![false; self.functions.len()];
        let is_global = |id: &VariableId| matches!(self.variables[id.0].storage, Storage::Uniform(_));
        let mut pending: Vec<&Stmt> = self.statics.iter().chain(&self.functions[entry.0].body).collect();
        while let Some(statement) = pending.pop() {
            if matches!(statement.kind, StmtKind::Discard) && stage != Stage::Pixel {
                return invalid("only a pixel shader can discard", statement.span);
            }
            pending.extend(statement.children());
            reach.discards |= matches!(statement.kind, StmtKind::Discard);
            let mut calls = Vec::new();
            for root in statement.expressions() {
                root.walk(&mut |expr| reach.team.note(expr, &self.variables));
                root.walk(&mut |expr| match expr.kind {
                    ExprKind::Variable(id) => reach.used[id.0] = true,
                    ExprKind::Access(Access::Increment | Access::Decrement, _, ref arguments) => {
                        reach.counted.push((arguments[0].root().filter(is_global), arguments[0].ty.clone()));
                    }
                    ExprKind::Access(Access::Sample, ref roles, _) => {
                        reach.takes_derivatives |=
                            !roles.iter().any(|(role, _)| matches!(role, Role::Level | Role::Across));
                    }
                    ExprKind::Call(id, _) if !std::mem::replace(&mut reached[id.0], true) => {
                        calls.push((id, expr.span))
                    }
                    _ => {}
                });
            }
            for (FunctionId(callee), span) in calls {
                if FunctionId(callee) == entry {
                    return unsupported("calls of the entry point before it runs", span);
                }
                self.signatures[callee].obstacle.clone().map_or(Ok(()), Err)?;
                if self.signatures[callee].source.body.is_none() {
                    return invalid(
                        format!("`{}` is declared but never defined", self.functions[callee].name),
                        span,
                    );
                }
                pending.extend(&self.functions[callee].body);
            }
        }
        Ok(reach)
    }
}
