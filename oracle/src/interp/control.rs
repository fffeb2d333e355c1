//! Control flow: which lanes go where.
//!
//! The lanes that leave a construct are those that entered it, less those that jumped past its end. Saying it
//! that way round, and not as the union of its exits, keeps path conditions small.

use hlslsmith_ir::{Case, Discard, FunctionId, Label, Loop, Op, Operand, Stmt, Widths, contains};
use hlslsmith_machine::ops::Compare;
use hlslsmith_machine::{Arithmetic, Domain};

use super::{DISCARDED, Hazard, Interpreter, KILLED, LABELS, UNFINISHED};

/// The flag of the lanes that jumped past the end of this construct.
fn escaped(label: Label) -> usize {
    LABELS + 2 * label.0 as usize
}

/// The flag of the lanes that wait for this loop's continuing block.
fn continued(label: Label) -> usize {
    escaped(label) + 1
}

impl<D: Domain> Interpreter<'_, '_, D> {
    pub(super) fn block(&mut self, statements: &[Stmt], mut mask: D::Mask) -> D::Mask {
        for statement in statements {
            mask = self.domain.followed(mask);
            if mask == D::NONE {
                break;
            }
            self.domain.focus(mask);
            mask = self.statement(statement, mask);
        }
        mask
    }

    #[inline]
    fn statement(&mut self, statement: &Stmt, mask: D::Mask) -> D::Mask {
        match statement {
            Stmt::Compute { op: Op::Select | Op::FMin | Op::FMax | Op::FLt | Op::FGe, .. }
                if self.domain.keeps_trail() =>
            {
                self.choose(statement, mask)
            }
            Stmt::Compute { op, dest, args, edges, widths } => {
                self.compute(*op, *dest, *widths, *edges, args, mask)
            }
            Stmt::Load { dest, memory, row, swizzle } => self.load(*dest, *memory, row, *swizzle, mask),
            Stmt::Access(it) => self.access(it, mask),
            Stmt::Exchange { exchange, format, dest, args } => {
                self.exchange(*exchange, *format, *dest, args, mask)
            }
            Stmt::Barrier(barrier) => {
                let stranded = self.domain.barrier(*barrier, mask);
                self.undefine(Hazard::Barrier, stranded, mask);
            }
            Stmt::Store { memory, row, mask: components, value } => {
                self.store(*memory, row, *components, value, mask)
            }
            Stmt::If { condition, then, otherwise, .. } => {
                return self.branch(condition, then, otherwise, mask);
            }
            Stmt::Switch { label, selector, cases, .. } => {
                return self.construct(*label, mask, |this| this.switch(selector, cases, mask));
            }
            Stmt::Loop(looping) => {
                return self.construct(looping.label, mask, |this| this.repeat(looping, mask));
            }
            Stmt::Block { label, body } => {
                return self.construct(*label, mask, |this| _ = this.block(body, mask));
            }
            Stmt::Break(label) => return self.jump(Some(*label), mask),
            Stmt::Continue(label) => {
                self.note_continue(mask);
                self.state.raise(self.domain, continued(*label), mask);
                return self.jump(Some(*label), mask);
            }
            Stmt::Call(function) => return self.call(*function, mask),
            Stmt::Return => return self.jump(None, mask),
            Stmt::Discard(Discard::Demote) => self.state.raise(self.domain, DISCARDED, mask),
            Stmt::Discard(Discard::Kill) => {
                self.state.raise(self.domain, DISCARDED, mask);
                return self.kill(mask);
            }
            Stmt::Unreachable => {
                self.undefine(Hazard::Unreachable, D::ALL, mask);
                return self.kill(mask);
            }
        }
        mask
    }

    /// Runs an instruction that has sides or a threshold, for a domain that notes them.
    #[inline(never)]
    fn choose(&mut self, statement: &Stmt, mask: D::Mask) {
        let &Stmt::Compute { op, dest, ref args, edges, widths } = statement else { return };
        let site = std::ptr::from_ref(statement).addr();
        self.write(dest, mask, |this, slot| {
            let first = this.operand(&args[usize::from(op == Op::Select)], slot);
            let result = this.compute_with_marks(op, widths, edges, args, slot, mask);
            if !matches!(op, Op::FLt | Op::FGe) {
                let is_kept = this.domain.compare(Compare::Eq, &first.bits, &result.bits);
                this.domain.part(site, mask, is_kept);
            } else if widths == Widths::WORD {
                let second = this.operand(&args[1], slot);
                this.domain.weigh(site, mask, &first.bits, &second.bits);
            }
            result
        });
    }

    fn construct(&mut self, label: Label, mask: D::Mask, run: impl FnOnce(&mut Self)) -> D::Mask {
        self.context.open.push(Some(label));
        run(self);
        self.context.open.pop();
        let gone = self.state.take(escaped(label));
        self.domain.without(mask, gone)
    }

    /// Takes lanes out of every construct inside `target`, which is `None` for the running function.
    fn jump(&mut self, target: Option<Label>, mask: D::Mask) -> D::Mask {
        for label in self.context.open.iter().rev().take_while(|&&open| open != target).flatten() {
            self.state.raise(self.domain, escaped(*label), mask);
        }
        D::NONE
    }

    fn kill(&mut self, mask: D::Mask) -> D::Mask {
        self.state.raise(self.domain, KILLED, mask);
        for label in self.context.open.iter().flatten() {
            self.state.raise(self.domain, escaped(*label), mask);
        }
        D::NONE
    }

    fn call(&mut self, function: FunctionId, mask: D::Mask) -> D::Mask {
        let killed = self.state.flags[KILLED];
        self.context.open.push(None);
        self.block(&self.context.module.functions[function.0 as usize].body, mask);
        self.context.open.pop();
        if self.state.flags[KILLED] == killed {
            mask
        } else {
            self.domain.without(mask, self.state.flags[KILLED])
        }
    }

    fn branch(&mut self, condition: &Operand, then: &[Stmt], otherwise: &[Stmt], mask: D::Mask) -> D::Mask {
        let bits = self.decide(condition, Hazard::UnsetBranch, mask);
        let holds = self.domain.nonzero(&bits);
        let entering = self.domain.part(std::ptr::from_ref(condition).addr(), mask, holds);
        let leaving = (self.block(then, entering.0), self.block(otherwise, entering.1));
        if leaving == entering { mask } else { self.domain.or(leaving.0, leaving.1) }
    }

    #[inline(never)]
    fn switch(&mut self, selector: &Operand, cases: &[Case], mask: D::Mask) {
        let selector = self.decide(selector, Hazard::UnsetBranch, mask);
        let mut running = D::NONE;
        for case in cases {
            let others = case.is_default.then(|| cases.iter().flat_map(|case| &case.values));
            self.domain.focus(mask);
            let chosen = self.domain.chooses(&selector, &case.values, others);
            let entering = self.domain.and(chosen, mask);
            running = self.domain.or(running, entering);
            let (outer, are_apart) = (self.context.is_scattered, self.are_apart(&selector, running));
            self.context.is_scattered |= are_apart;
            running = self.block(&case.body, running);
            // A `continue` in there may have scattered the lanes too, which matters only without maximal reconvergence.
            if self.context.module.linkage.reconverges
                || are_apart && !contains(&case.body, &|it| matches!(it, Stmt::Continue(_)))
            {
                self.context.is_scattered = outer;
            }
        }
    }

    fn repeat(&mut self, looping: &Loop, mask: D::Mask) {
        let (was_scattered, context) = (self.context.is_scattered, &mut *self.context);
        let site = looping.label.0 as usize;
        let abandoned = self.domain.iterate(site, self.state, mask, &mut |domain, state, mask| {
            let mut this = Interpreter { domain, state, context };
            let at_end = this.block(&looping.body, mask);
            let waiting = this.state.take(continued(looping.label));
            let mask = this.domain.or(at_end, waiting);
            this.block(&looping.continuing, mask)
        });
        self.context.is_scattered = was_scattered;
        self.state.raise(self.domain, UNFINISHED, abandoned);
    }
}
