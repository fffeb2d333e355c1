//! `switch`: its labels, and how its cases may end.

use rustc_hash::FxHashMap;

use super::attribute::branch_hint;
use super::conversion::single;
use super::statement::Breakable;
use super::{Binding, Checker};
use crate::error::{Result, invalid};
use crate::syntax::BinaryOp;
use crate::typed::{Expr, ExprKind, Stmt, StmtKind, SwitchArm};
use crate::{Scalar, Span, Type, syntax};

/// The labels so far, with `None` for `default`.
struct Labels {
    /// The selector has 64 bits, so the switch chooses by the number of its label instead.
    is_long: bool,
    numbers: FxHashMap<Option<u64>, u32>,
}

/// The number of the label that `value` has, or zero.
fn number_of(value: &Expr, labels: &[(u32, u64)]) -> Expr {
    let node = |kind, scalar| Expr { kind, ty: Type::Scalar(scalar), span: value.span };
    let constant = |bits, scalar| Box::new(node(ExprKind::Literal(bits), scalar));
    let kind = match *labels {
        [] => ExprKind::Literal(0),
        [(number, label)] => {
            let equal =
                ExprKind::Binary(BinaryOp::Equal, Box::new(value.clone()), constant(label, Scalar::Uint64));
            ExprKind::Select(
                Box::new(node(equal, Scalar::Bool)),
                constant(number.into(), Scalar::Uint),
                constant(0, Scalar::Uint),
            )
        }
        _ => {
            let (first, second) = labels.split_at(labels.len() / 2);
            ExprKind::Binary(
                BinaryOp::BitOr,
                Box::new(number_of(value, first)),
                Box::new(number_of(value, second)),
            )
        }
    };
    node(kind, Scalar::Uint)
}

impl<'a> Checker<'a> {
    pub(super) fn switch(
        &mut self,
        source: &'a syntax::Stmt,
        selector: &'a syntax::Expr,
        arms: &'a [syntax::SwitchArm],
    ) -> Result<StmtKind> {
        let selector = self.expression(selector)?;
        let scalar = match single(&selector)? {
            Scalar::Int64 | Scalar::Uint64 => Scalar::Uint64,
            Scalar::Uint => Scalar::Uint,
            _ => Scalar::Int,
        };
        let selector = self.convert(selector, &Type::Scalar(scalar));
        let mut selector = self.settle(selector);
        if arms.last().is_none_or(|last| last.body.is_empty()) {
            self.refuse("a `switch` that does not end in a statement", source.span);
        }
        let mut seen = Labels { is_long: scalar == Scalar::Uint64, numbers: FxHashMap::default() };
        let arms = self.within(Breakable::Switch, |checker| {
            checker
                .scoped(|checker| arms.iter().map(|arm| checker.arm(arm, &mut seen, source.span)).collect())
        })?;
        if seen.is_long {
            let mut labels: Vec<_> =
                seen.numbers.iter().filter_map(|(label, number)| Some((*number, (*label)?))).collect();
            labels.sort_unstable();
            selector = self.with_temporary(selector, |_, value| Ok(number_of(&value, &labels)))?;
        }
        Ok(StmtKind::Switch { selector, arms, hint: branch_hint(&source.attributes)? })
    }

    fn arm(&mut self, source: &'a syntax::SwitchArm, seen: &mut Labels, span: Span) -> Result<SwitchArm> {
        let mut values = Vec::new();
        for label in &source.labels {
            let value =
                label.as_ref().map(|label| self.constant_integer(label, "a case label")).transpose()?;
            let bits = value.map(|value| if seen.is_long { value as u64 } else { (value as u32).into() });
            let number = seen.numbers.len() as u32 + 1;
            let value = bits.map(|bits| if seen.is_long { number } else { bits as u32 });
            if seen.numbers.insert(bits, number).is_some() {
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
