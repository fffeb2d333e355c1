//! `switch`: its labels, and how its cases may end.

use rustc_hash::FxHashSet;

use super::attribute::branch_hint;
use super::conversion::single;
use super::statement::Breakable;
use super::{Binding, Checker};
use crate::error::{Result, invalid};
use crate::typed::{Stmt, StmtKind, SwitchArm};
use crate::{Scalar, Span, Type, syntax};

impl Checker<'_> {
    pub(super) fn switch(
        &mut self,
        source: &syntax::Stmt,
        selector: &syntax::Expr,
        arms: &[syntax::SwitchArm],
    ) -> Result<StmtKind> {
        let selector = self.expression(selector)?;
        let scalar = if single(&selector)? == Scalar::Uint { Scalar::Uint } else { Scalar::Int };
        let selector = self.convert(selector, &Type::Scalar(scalar));
        let selector = self.settle(selector);
        if arms.last().is_none_or(|last| last.body.is_empty()) {
            self.refuse("a `switch` that does not end in a statement", source.span);
        }
        let mut seen = FxHashSet::default();
        let arms = self.within(Breakable::Switch, |checker| {
            checker
                .scoped(|checker| arms.iter().map(|arm| checker.arm(arm, &mut seen, source.span)).collect())
        })?;
        Ok(StmtKind::Switch { selector, arms, hint: branch_hint(&source.attributes)? })
    }

    /// `seen` holds the labels so far, with `None` for `default`.
    fn arm(
        &mut self,
        source: &syntax::SwitchArm,
        seen: &mut FxHashSet<Option<u32>>,
        span: Span,
    ) -> Result<SwitchArm> {
        let mut values = Vec::new();
        for label in &source.labels {
            let value =
                label.as_ref().map(|label| self.constant_integer(label, "a case label")).transpose()?;
            let value = value.map(|value| value as u32);
            if !seen.insert(value) {
                return invalid(
                    "this `switch` has the same label twice",
                    label.as_ref().map_or(span, |at| at.span),
                );
            }
            values.extend(value);
        }
        let (body, declared) =
            self.scoped(|checker| Ok((checker.statements(&source.body)?, checker.variables_here())))?;
        for (name, binding) in declared {
            self.leave_over(
                &name,
                Binding { doubt: Some("a variable of an earlier `case` is used"), ..binding },
            );
        }
        if !self.rules().allows_fall_through && !self.always_jumps(&body) {
            let span = source.body.last().map_or(span, |last| last.span);
            self.refuse("a `case` that does not end in `break` or `return`", span);
        }
        Ok(SwitchArm { is_default: values.len() < source.labels.len(), values, body })
    }

    /// `discard` does not count, since the shader runs on after it.
    fn always_jumps(&self, body: &[Stmt]) -> bool {
        body.iter().rev().any(|statement| match &statement.kind {
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => true,
            StmtKind::If { condition, then, otherwise, .. } => match self.fold(condition).as_deref() {
                Some([0]) => self.always_jumps(otherwise),
                Some(_) => self.always_jumps(then),
                None => {
                    self.rules().allows_branching_case_end
                        && self.always_jumps(then)
                        && self.always_jumps(otherwise)
                }
            },
            _ => false,
        })
    }
}
