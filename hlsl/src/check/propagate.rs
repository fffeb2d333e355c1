//! The divisions by zero that fxc finds by propagating constants, where it is certain to find them.

use super::Checker;
use crate::typed::{ExprKind, FunctionId, StmtKind};

impl Checker<'_> {
    /// Looks at the statements that always run, and knows the variables that keep their initial values.
    pub(super) fn refuse_propagated_zeros(&mut self, main: FunctionId) {
        if self.rules().allows_propagated_zero || !self.refusals.is_empty() {
            return;
        }
        let mut found = None;
        let is_simple =
            |kind: &StmtKind| matches!(kind, StmtKind::Expr(_) | StmtKind::Declare(..) | StmtKind::Return(_));
        for statement in
            self.statics.iter().chain(&self.functions[main.0].body).take_while(|each| is_simple(&each.kind))
        {
            for root in statement.expressions() {
                root.walk(&mut |expr| {
                    if let ExprKind::Binary(op, _, divisor) | ExprKind::Compound(op, _, divisor) = &expr.kind
                        && self.divides_by_zero(*op, divisor)
                    {
                        found.get_or_insert(expr.span);
                    }
                });
            }
            if let StmtKind::Declare(id, Some(value)) = &statement.kind
                && !self.facts[id.0].is_stored_to
            {
                self.facts[id.0].value = self.fold(value);
            }
        }
        if let Some(span) = found {
            self.refuse("division by a variable that is always zero", span);
        }
    }
}
