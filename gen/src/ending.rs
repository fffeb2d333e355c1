//! Control flow whose merge block nothing reaches: functions that return on every path before their end, and loops
//! with no way out that no lane enters.

use hlslsmith_hlsl::syntax::{BinaryOp, Stmt, StmtKind, SwitchArm};

use crate::Feature;
use crate::generator::Generator;
use crate::tree::{self, binary, uint};

impl Generator<'_> {
    /// Ends a function that has a result.
    pub(crate) fn last_statement(&mut self, body: &mut Vec<Stmt>) {
        if !self.uses(Feature::NestedReturns, 60) || !self.scope.has_room() {
            return self.leave(body);
        }
        self.frame.last_line = self.budget.lines + 4;
        match self.choices.below(4) {
            0 if self.has(Feature::Switch) => {
                let selector = binary(BinaryOp::BitAnd, self.full(1, Self::varying_operand), uint(3));
                let mut labels = vec![Some(uint(0)), Some(uint(2))];
                labels.insert(self.choices.below(3) as usize, None);
                let arm = |label| SwitchArm { labels: vec![label], body: self.block(0, Self::leave) };
                let arms = labels.into_iter().map(arm).collect();
                self.budget.lines += 4;
                self.emit(body, StmtKind::Switch { selector, arms }.into());
            }
            1 | 2 if self.has(Feature::Loop) && self.has(Feature::ReturningLoops) && self.can_loop() => {
                self.returning_loop(body)
            }
            _ => {
                let condition = self.full(2, Self::condition);
                let [then, otherwise] = [0, 1].map(|lines| {
                    let arm = self.block(lines, Self::leave);
                    Box::new(self.enclose(arm))
                });
                self.budget.lines += 1;
                self.emit(body, StmtKind::If { condition, then, otherwise: Some(otherwise) }.into());
            }
        }
    }

    /// `if (p > 63) for (;;) ...`
    pub(crate) fn unentered_loop(&mut self, block: &mut Vec<Stmt>) {
        let never = binary(
            BinaryOp::Greater,
            self.full(0, |generator| generator.read(generator.frame.lane)),
            uint(self.globals.lanes - 1),
        );
        let endless = self.loop_without_exit();
        self.emit(block, tree::when(never, endless));
    }
}
