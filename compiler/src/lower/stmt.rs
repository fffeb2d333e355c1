//! Statements. All three loops become the IR's one loop: what `continue` must still run, a `for` loop's iterator
//! or a `do` loop's condition, is its continuing block.

use hlslsmith_hlsl::Span;
use hlslsmith_hlsl::typed::{self, Expr, StmtKind, SwitchArm, VariableId};
use hlslsmith_ir::{Case, Discard, Label, Loop, Stmt};
use hlslsmith_machine::LoopHint;

use super::builder::increment;
use super::{Lowering, Result};

/// Where `break` and `continue` lead.
#[derive(Clone, Copy, Default)]
pub(super) struct Targets {
    of_break: Option<Label>,
    of_continue: Option<Label>,
}

impl Lowering<'_> {
    pub(super) fn body(&mut self, body: &[typed::Stmt], targets: Targets) -> Result {
        body.iter().try_for_each(|stmt| self.statement(stmt, targets))
    }

    fn statement(&mut self, stmt: &typed::Stmt, targets: Targets) -> Result {
        let lowered = match &stmt.kind {
            StmtKind::Expr(expr) => return self.value(expr).map(drop),
            StmtKind::Declare(variable, value) => return self.declare(*variable, value.as_ref(), stmt.span),
            StmtKind::If { condition, then, otherwise, hint } => Stmt::If {
                condition: self.value(condition)?[0].splat(),
                then: self.nested(|this| this.body(then, targets))?,
                otherwise: self.nested(|this| this.body(otherwise, targets))?,
                hint: *hint,
            },
            StmtKind::Switch { selector, arms, hint } => {
                let (selector, label) = (self.value(selector)?[0].splat(), self.builder.module.add_label());
                let cases = self.cases(arms, Targets { of_break: Some(label), ..targets })?;
                Stmt::Switch { label, selector, cases, hint: *hint }
            }
            StmtKind::Loop(looped) => Stmt::Loop(self.repetition(looped, stmt.span)?),
            StmtKind::Break => Stmt::Break(targets.of_break.expect("the checker refuses a stray break")),
            StmtKind::Continue => {
                Stmt::Continue(targets.of_continue.expect("the checker refuses a stray continue"))
            }
            StmtKind::Discard => Stmt::Discard(Discard::Demote),
            StmtKind::Return(value) => {
                self.prepare_return(value.as_ref(), stmt.span)?;
                Stmt::Return
            }
        };
        self.builder.code.push(lowered);
        Ok(())
    }

    pub(super) fn declare(&mut self, variable: VariableId, value: Option<&Expr>, span: Span) -> Result {
        let (home, declared) = (self.home(variable), &self.program.variables[variable.0]);
        self.spend(home.size(), span)?;
        match value {
            Some(value) => {
                let value = self.value(value)?;
                self.builder.write(&home, &value);
            }
            None if self.zero_init => self.builder.zero(&home, &declared.ty),
            None => self.builder.unset(&home),
        }
        Ok(())
    }

    fn cases(&mut self, arms: &[SwitchArm], targets: Targets) -> Result<Vec<Case>> {
        let case = |arm: &SwitchArm| {
            let body = self.nested(|this| this.body(&arm.body, targets))?;
            Ok(Case { values: arm.values.clone(), is_default: arm.is_default, body })
        };
        arms.iter().map(case).collect()
    }

    fn repetition(&mut self, looped: &typed::Loop, span: Span) -> Result<Loop> {
        let label = self.builder.module.add_label();
        self.loop_spans.insert(label, span);
        let truncates = self.program.dialect.rules().unroll_count_truncates == Some(true);
        let limit = match looped.hint {
            Some(LoopHint::Unroll(Some(trips))) if truncates => Some((self.builder.counter(), trips)),
            _ => None,
        };
        let condition = looped.condition.as_ref();
        let body = self.nested(|this| {
            if let Some((counter, trips)) = limit {
                this.builder.leave_after(label, counter, trips);
            }
            this.test(condition.filter(|_| looped.tests_first), label)?;
            this.body(&looped.body, Targets { of_break: Some(label), of_continue: Some(label) })
        })?;
        let continuing = self.nested(|this| {
            if let Some(iterator) = &looped.iterator {
                this.value(iterator)?;
            }
            this.test(condition.filter(|_| !looped.tests_first), label)?;
            this.builder.code.extend(limit.map(|(counter, _)| increment(counter)));
            Ok(())
        })?;
        Ok(Loop { label, body, continuing, hint: looped.hint, dependency: looped.dependency })
    }

    fn test(&mut self, condition: Option<&Expr>, label: Label) -> Result {
        if let Some(condition) = condition {
            let holds = self.value(condition)?[0];
            self.builder.leave_unless(label, holds);
        }
        Ok(())
    }
}
