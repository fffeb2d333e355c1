//! Statements: which lanes go where.

use hlslsmith_hlsl::typed::{Expr, Loop, Stmt, StmtKind, Storage, SwitchArm, VariableId};
use hlslsmith_machine::{Arithmetic, Domain, Landmark, LoopHint, Value};

use super::{DISCARDED, Evaluator, RETURNED, Site, UNFINISHED};
use hlslsmith_machine::ops::Binary;

const OPEN_COUNT: &str = "runs a loop past its [unroll(n)] count, where compilers differ";

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn block(&mut self, statements: &[Stmt], mut mask: D::Mask) -> D::Mask {
        for statement in statements {
            mask = self.domain.followed(mask);
            if mask == D::NONE {
                break;
            }
            mask = self.statement(statement, mask);
        }
        mask
    }

    fn statement(&mut self, statement: &Stmt, mask: D::Mask) -> D::Mask {
        if let Some(observer) = &mut self.context.observer {
            observer.statement(statement, mask);
        }
        self.domain.reach(Landmark::Statement(statement.span.start as usize), mask);
        match &statement.kind {
            StmtKind::Expr(expression) => self.effect(expression, mask),
            StmtKind::Declare(variable, value) => self.declare(*variable, value.as_ref(), mask),
            StmtKind::If { condition, then, otherwise, .. } => {
                return self.branch(condition, then, otherwise, mask);
            }
            StmtKind::Switch { selector, arms, .. } => return self.switch(selector, arms, mask),
            StmtKind::Loop(looping) => return self.repeat(looping, Site { span: statement.span, mask }),
            // The lanes are picked up again where the loop or switch ends.
            StmtKind::Break => return D::NONE,
            StmtKind::Continue => {
                self.context.continued = self.domain.or(self.context.continued, mask);
                return D::NONE;
            }
            StmtKind::Discard => {
                self.context.effects += 1;
                self.state.raise(self.domain, DISCARDED, mask);
                self.domain.discard(mask);
            }
            StmtKind::Return(value) => {
                if let Some(value) = value {
                    let start = self.push(value, mask);
                    self.pop_into(self.context.results[self.context.function], start, mask);
                }
                self.state.raise(self.domain, RETURNED + self.context.function, mask);
                return D::NONE;
            }
        }
        mask
    }

    fn declare(&mut self, variable: VariableId, value: Option<&Expr>, mask: D::Mask) {
        let declared = &self.context.program.variables[variable.0];
        let (home, size) = (self.context.homes[variable.0], declared.ty.size());
        let Some(value) = value else {
            let zeroed = self.context.zero_init
                || matches!(declared.storage, Storage::Static) && self.context.rules.zeroes_statics;
            return self.reset(home, size, zeroed);
        };
        // The initialiser may name the variable, and must not find the last trip's value there.
        self.reset(home, size, false);
        let start = self.push_for(Some(variable), value, mask);
        // A lane that is not here cannot use the variable without declaring it again.
        self.pop_into(home, start, D::ALL);
    }

    /// Makes cells zero or unset in all lanes.
    pub(super) fn reset(&mut self, home: usize, size: usize, zeroed: bool) {
        let value = if zeroed { Value::new(self.domain.constant(0)) } else { Value::unset(self.domain) };
        self.state.cells[home..home + size].fill(value);
    }

    /// Moves the stack from `start` up into the cells from `home` up.
    pub(super) fn pop_into(&mut self, home: usize, start: usize, mask: D::Mask) {
        for (cell, value) in self.state.cells[home..].iter_mut().zip(self.context.stack.drain(start..)) {
            if mask == D::ALL {
                *cell = value;
            } else {
                cell.assign(self.domain, mask, &value);
            }
        }
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt], mask: D::Mask) -> D::Mask {
        let entering = self.test(condition, mask);
        let leaving = (self.block(then, entering.0), self.block(otherwise, entering.1));
        if leaving == entering { mask } else { self.domain.or(leaving.0, leaving.1) }
    }

    fn switch(&mut self, selector: &Expr, arms: &[SwitchArm], mask: D::Mask) -> D::Mask {
        let selector = self.choice(selector, mask);
        let outer = std::mem::replace(&mut self.context.continued, D::NONE);
        let mut running = D::NONE;
        for (index, arm) in arms.iter().enumerate() {
            let others = arm.is_default.then(|| arms.iter().flat_map(|arm| &arm.values));
            self.domain.focus(mask);
            let chosen = self.domain.chooses(&selector, &arm.values, others);
            let entering = self.domain.and(chosen, mask);
            self.skip_declarations(&arms[..index], entering);
            self.context.strangers.push([running, entering]);
            running = self.domain.or(running, entering);
            running = self.block(&arm.body, running);
            self.context.strangers.pop();
        }
        let staying = self.domain.without(mask, self.context.continued);
        self.context.continued = self.domain.or(outer, self.context.continued);
        self.not_returned(staying)
    }

    /// Lanes that jump to a label find the variables of the arms before it unset.
    fn skip_declarations(&mut self, earlier: &[SwitchArm], lanes: D::Mask) {
        if lanes == D::NONE {
            return;
        }
        for statement in earlier.iter().flat_map(|arm| &arm.body) {
            let StmtKind::Declare(variable, _) = statement.kind else { continue };
            let size = self.context.program.variables[variable.0].ty.size();
            for cell in &mut self.state.cells[self.context.homes[variable.0]..][..size] {
                cell.unset = self.domain.or(cell.unset, lanes);
            }
        }
    }

    fn not_returned(&mut self, mask: D::Mask) -> D::Mask {
        self.domain.without(mask, self.state.flags[RETURNED + self.context.function])
    }

    fn repeat(&mut self, looping: &Loop, site: Site<D>) -> D::Mask {
        // Where `[unroll(n)]` may change the meaning, a cell counts the trips.
        let cells = self.state.cells.len();
        let count = match looping.hint {
            Some(LoopHint::Unroll(Some(trips)))
                if self.context.rules.unroll_count_truncates != Some(false) =>
            {
                self.state.cells.push(Value::new(self.domain.constant(0)));
                Some((cells, trips))
            }
            _ => None,
        };
        let (outer, context) = (self.context.continued, &mut *self.context);
        let address = std::ptr::from_ref(looping).addr();
        let abandoned = self.domain.iterate(address, self.state, site.mask, &mut |domain, state, mask| {
            let mut evaluator = Evaluator { domain, state, context };
            match count {
                None => evaluator.trip(looping, mask),
                Some((cell, trips)) => evaluator.counted_trip(looping, cell, trips, Site { mask, ..site }),
            }
        });
        self.context.continued = outer;
        self.state.cells.truncate(cells);
        self.state.raise(self.domain, UNFINISHED, abandoned);
        self.not_returned(site.mask)
    }

    fn trip(&mut self, looping: &Loop, mask: D::Mask) -> D::Mask {
        let admitted = self.admit(looping, mask);
        self.finish_trip(looping, admitted)
    }

    fn counted_trip(&mut self, looping: &Loop, cell: usize, trips: u32, site: Site<D>) -> D::Mask {
        self.domain.focus(site.mask);
        let done = self.state.cells[cell].bits.clone();
        let over = self.domain.at_least(&done, trips);
        self.state.cells[cell].bits = self.domain.with_constant(Binary::Add, &done, 1);
        let truncates = self.context.rules.unroll_count_truncates == Some(true);
        if truncates && self.context.rules.unroll_count_skips_test {
            let within = self.domain.without(site.mask, over);
            return self.trip(looping, within);
        }
        // One more test is harmless only if it changes nothing, and the loop is sure to end after it.
        let effects = self.context.effects;
        let mut admitted = self.admit(looping, site.mask);
        if truncates {
            admitted = self.domain.without(admitted, over);
        }
        let mask = if self.context.effects == effects { admitted } else { site.mask };
        self.undefine(Site { mask, ..site }, over, OPEN_COUNT);
        self.finish_trip(looping, admitted)
    }

    /// The lanes that get from the head of the loop into its body.
    fn admit(&mut self, looping: &Loop, mask: D::Mask) -> D::Mask {
        if looping.tests_first { self.loop_test(looping, mask) } else { mask }
    }

    fn finish_trip(&mut self, looping: &Loop, mut mask: D::Mask) -> D::Mask {
        self.context.continued = D::NONE;
        for (point, statement) in looping.body.chunks(1).enumerate() {
            if self.context.continued == D::NONE {
                mask = self.domain.waypoint(point, self.state, mask);
            }
            mask = self.block(statement, mask);
        }
        let mut mask = self.domain.or(mask, self.context.continued);
        if looping.iterator.is_some() || looping.body.is_empty() {
            mask = self.domain.waypoint(looping.body.len(), self.state, mask);
        }
        if let Some(iterator) = looping.iterator.as_ref().filter(|_| mask != D::NONE) {
            self.effect(iterator, mask);
        }
        if looping.tests_first { mask } else { self.loop_test(looping, mask) }
    }

    fn loop_test(&mut self, looping: &Loop, mask: D::Mask) -> D::Mask {
        match &looping.condition {
            Some(condition) if mask != D::NONE => self.test(condition, mask).0,
            _ => mask,
        }
    }
}
