//! `if`, `switch` and the jumps.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, Expr, Stmt, StmtKind, SwitchArm, TypeName};

use crate::Feature;
use crate::generator::{Exit, Generator};
use crate::scope::{Slot, UNNAMED_STATE, members};
use crate::tree::{self, binary, uint};
use crate::types::UINT;

impl Generator<'_> {
    pub(crate) fn if_statement(&mut self, block: &mut Vec<Stmt>) {
        let condition = self.full(3, Self::condition);
        let obstacles = self.budget.unflattenable;
        self.budget.lines += 1;
        let has_else = self.choices.chance(45) && self.lines_left() >= 3;
        // If both arms jumped, nothing after them would run.
        let jumping_arm = self.choices.below(6);
        let then = Box::new(self.arm(has_else, jumping_arm == 5));
        let otherwise = has_else.then(|| Box::new(self.else_arm(jumping_arm == 4)));
        let mut attributes = self.branch_attribute(obstacles, &["branch", "flatten"]);
        if !self.has(Feature::HintedConstants) && self.is_constant(&condition) {
            attributes.clear();
        }
        block.push(Stmt { attributes, ..StmtKind::If { condition, then, otherwise }.into() });
    }

    fn arm(&mut self, shares_lines: bool, jumps: bool) -> Stmt {
        let lines = self.inner_lines().div_ceil(1 + u32::from(shares_lines));
        let arm = self.block(lines, |generator, arm| {
            if jumps {
                generator.any_jump(arm);
            }
        });
        self.enclose(arm)
    }

    fn else_arm(&mut self, jumps: bool) -> Stmt {
        if self.choices.chance(25) && self.can_nest() {
            let mut chain = Vec::new();
            self.in_record(|generator| generator.if_statement(&mut chain));
            return chain.remove(0);
        }
        self.budget.lines += 1;
        self.arm(false, jumps)
    }

    pub(crate) fn can_switch(&self) -> bool {
        self.can_nest() && self.lines_left() >= if self.frame.loops + self.frame.calls > 0 { 3 } else { 6 }
    }

    pub(crate) fn switch(&mut self, block: &mut Vec<Stmt>) {
        let arm_count = self.choices.between(1, (self.lines_left() / 3).clamp(2, 5));
        let values = arm_count + self.choices.between(1, 3);
        let (selector, mut labels) = self.full(2, |generator| generator.selector(values));
        // Some values go to no arm, or to `default`.
        labels.truncate(self.choices.between(arm_count, values - 1) as usize);
        if self.choices.chance(70) {
            let position = if self.choices.chance(45) {
                self.choices.below(labels.len() as u32) as usize
            } else {
                labels.len()
            };
            labels.insert(position, None);
        }
        self.budget.lines += 2 + labels.len() as u32;
        self.budget.unflattenable += 1;

        let outer = (self.frame.can_break, self.frame.can_continue);
        self.frame.can_break = true;
        self.frame.can_continue &= self.rules.allows_continue_in_switch;
        // Then only the values without a label get past the switch.
        let never_breaks = labels.iter().all(Option::is_some) && self.choices.chance(50);
        let arms = (0..arm_count).rev().map(|later| {
            let spare = labels.len() as u32 - later;
            let taken = if later == 0 { spare } else { self.choices.between(1, spare.min(2)) };
            let labels = labels.drain(..taken as usize).collect();
            SwitchArm { labels, body: self.in_record(|generator| generator.case_body(later, never_breaks)) }
        });
        let arms = arms.collect();
        (self.frame.can_break, self.frame.can_continue) = outer;

        let names = ["branch", "forcecase", "call", "flatten"];
        let attributes =
            self.branch_attribute(0, &names[..3 + usize::from(self.has(Feature::FlattenedSwitch))]);
        block.push(Stmt { attributes, ..StmtKind::Switch { selector, arms }.into() });
    }

    /// A selector with `count` values, and their labels in some order.
    fn selector(&mut self, count: u32) -> (Expr, Vec<Option<Expr>>) {
        let scalar = self.integer_scalar();
        let operand = if self.choices.chance(20) { self.expression(UINT) } else { self.varying_operand() };
        let mut selector = binary(BinaryOp::Remainder, operand, uint(count));
        let stride =
            if self.uses(Feature::EdgeValues, 25) { self.choices.pick(&[3, 1000, 0x1000_0000]) } else { 1 };
        if stride > 1 {
            selector = binary(BinaryOp::Multiply, selector, uint(stride));
        }
        let mut offset = 0;
        if scalar == Scalar::Int {
            selector = tree::cast(TypeName::Scalar(scalar), selector);
            offset = self.choices.below(3);
        }
        if offset > 0 {
            selector = binary(BinaryOp::Subtract, selector, tree::int(offset as i32));
        }
        let label_type = if self.uses(Feature::ImplicitConversions, 40) { Scalar::Int } else { scalar };
        let mut labels: Vec<_> = (0..count)
            .map(|value| Some(tree::number(label_type, (value * stride).wrapping_sub(offset))))
            .collect();
        if let Some(Some(label)) = labels.first_mut().filter(|_| self.has(Feature::Folding)) {
            *label =
                binary(BinaryOp::BitXor, binary(BinaryOp::BitXor, label.clone(), tree::int(5)), tree::int(5));
        }
        for position in 1..count {
            labels.swap(position as usize, (position - self.choices.below(position + 1)) as usize);
        }
        (selector, labels)
    }

    fn case_body(&mut self, later_arms: u32, never_breaks: bool) -> Vec<Stmt> {
        let lines = self.choices.below((self.lines_left() / (later_arms + 1)).clamp(2, 6)) + 1;
        // No format says whether lanes that fall into a `case` join the others there.
        let falls =
            self.uses(Feature::FallThrough, 35) && self.rules.allows_fall_through && !self.team.has_waves;
        let ending = self.choices.below(8);
        if falls && ending >= 6 {
            // Unlike stacked labels, this leaves a compiler with an arm that has no code.
            self.budget.lines += 1;
            return vec![if ending == 6 { StmtKind::Empty } else { StmtKind::Block(Vec::new()) }.into()];
        }
        let continues = self.can_continue() && self.has(Feature::Continue);
        let body = self.block(lines, |generator, body| match ending {
            _ if falls && !body.is_empty() => {}
            _ if never_breaks && continues => generator.jump(StmtKind::Continue, body),
            _ if never_breaks && generator.is_deep_in_callee() => generator.leave(body),
            7 if later_arms > 0 && generator.may_return() => generator.leave(body),
            3 | 4 if later_arms > 0 && generator.is_deep_in_callee() => generator.leave(body),
            5 | 6 if later_arms > 0 && continues => generator.jump(StmtKind::Continue, body),
            _ => generator.jump(StmtKind::Break, body),
        });
        let declares = body
            .iter()
            .any(|statement| matches!(statement.kind, StmtKind::Declaration(_) | StmtKind::For { .. }));
        if declares { vec![self.enclose(body)] } else { body }
    }

    pub(crate) fn jump(&mut self, kind: StmtKind, block: &mut Vec<Stmt>) {
        self.budget.unflattenable += 1;
        self.emit(block, kind.into());
    }

    /// Ends a block with a jump, if there is one to take.
    fn any_jump(&mut self, block: &mut Vec<Stmt>) {
        match self.choices.below(5) {
            0 | 1 if self.can_continue() && self.has(Feature::Continue) => {
                self.jump(StmtKind::Continue, block)
            }
            0..4 if self.can_break() && self.has(Feature::Break) => self.jump(StmtKind::Break, block),
            _ if self.may_return() && (self.frame.calls > 0 || self.frame.loops == 0) => self.leave(block),
            _ => return,
        }
        self.dead_code(block);
    }

    pub(crate) fn dead_code(&mut self, block: &mut Vec<Stmt>) {
        if self.uses(Feature::DeadCode, 40) {
            self.in_record(|generator| generator.trace_statement(block));
        }
    }

    pub(crate) fn can_break(&self) -> bool {
        self.frame.can_break
    }

    pub(crate) fn can_continue(&self) -> bool {
        self.frame.can_continue
    }

    pub(crate) fn guarded_break(&mut self, block: &mut Vec<Stmt>) {
        self.guarded(50, block, |generator, arm| generator.jump(StmtKind::Break, arm));
    }

    /// A `continue` that ends its loop's body would skip nothing, so something follows it.
    pub(crate) fn guarded_continue(&mut self, block: &mut Vec<Stmt>) {
        self.guarded(15, block, |generator, arm| generator.jump(StmtKind::Continue, arm));
        if self.lines_left() == 0 {
            self.in_record(|generator| generator.trace_statement(block));
        }
    }

    pub(crate) fn is_deep_in_callee(&self) -> bool {
        self.frame.calls > 0 && self.frame.can_break && self.has(Feature::Return)
    }

    pub(crate) fn guarded_return(&mut self, block: &mut Vec<Stmt>) {
        let ends_shader = !matches!(self.frame.exit, Exit::Void | Exit::Value(_));
        self.guarded(if ends_shader { 100 } else { 60 }, block, Self::leave);
    }

    /// `if (c) jump;`, where `c` is seldom true in `unlikely` percent of the uses.
    fn guarded(
        &mut self,
        unlikely: u32,
        block: &mut Vec<Stmt>,
        jump: impl FnOnce(&mut Self, &mut Vec<Stmt>),
    ) {
        let unlikely = self.choices.chance(unlikely);
        let condition = self.full(2, if unlikely { Self::unlikely_condition } else { Self::condition });
        let arm = self.block(0, |generator, arm| {
            jump(generator, arm);
            generator.dead_code(arm);
        });
        let arm = self.enclose(arm);
        self.emit(block, tree::when(condition, arm));
    }

    /// A counter, or the low bits of a value that differs between lanes.
    fn small_variable(&mut self) -> Expr {
        let is_counter = |&slot: &Slot| {
            self.scope.variables[slot].ty == UINT && self.scope.variables[slot].at_most.is_some()
        };
        match self.choices.among(members(self.scope.readable()).filter(is_counter)) {
            Some(slot) if self.choices.chance(60) => self.read(slot),
            _ => binary(BinaryOp::BitAnd, self.varying_word(), uint(3)),
        }
    }

    /// A division that only its `if` keeps defined, so that it must not be hoisted or folded.
    pub(crate) fn guarded_division(&mut self, block: &mut Vec<Stmt>) {
        let op = self.choices.pick(&[BinaryOp::Divide, BinaryOp::Remainder]);
        let statement = self.full(1, |generator| {
            let (divisor, dividend) =
                generator.pure(|generator| (generator.small_variable(), generator.expression(UINT)));
            let is_safe = binary(BinaryOp::NotEqual, divisor.clone(), uint(0));
            tree::when(is_safe, tree::run(generator.trace_value(|_| binary(op, dividend, divisor))))
        });
        self.budget.lines += 1;
        self.emit(block, statement);
    }

    pub(crate) fn can_discard(&self) -> bool {
        self.budget.discards > 0
            && self.scope.can_write(UNNAMED_STATE)
            && (self.has(Feature::DiscardedResults) || !matches!(self.frame.exit, Exit::Value(_)))
    }

    /// However often it runs, a `discard` only ever reaches the lanes of one residue.
    pub(crate) fn guarded_discard(&mut self, block: &mut Vec<Stmt>) {
        self.budget.discards -= 1;
        self.budget.unflattenable += 1;
        let modulus = self.choices.pick(&[11, 13, 16]);
        let residue = self.choices.below(modulus);
        let lane = |generator: &mut Self| {
            binary(BinaryOp::Remainder, generator.read(generator.frame.lane), uint(modulus))
        };
        let chosen = |generator: &mut Self| binary(BinaryOp::Equal, lane(generator), uint(residue));
        let statement = self.full(2, |generator| {
            generator.scope.note_write(UNNAMED_STATE);
            match generator.choices.below(4) {
                0 => tree::when(chosen(generator), StmtKind::Discard.into()),
                1 => {
                    let distance = tree::cast(TypeName::Scalar(Scalar::Float), lane(generator));
                    tree::run(tree::call("clip", [binary(BinaryOp::Subtract, distance, tree::float(1.0))]))
                }
                _ => tree::when(
                    generator.combine(BinaryOp::And, Self::condition, chosen),
                    StmtKind::Discard.into(),
                ),
            }
        });
        self.budget.lines += 1;
        self.emit(block, statement);
    }
}
