//! Expressions: the order in which operands run, and what is pushed.

use hlslsmith_hlsl::syntax::{BinaryOp, Step, UnaryOp};
use hlslsmith_hlsl::typed::{Expr, ExprKind, VariableId};
use hlslsmith_hlsl::{Scalar, Type};

use super::{Evaluator, Site};
use hlslsmith_machine::{Arithmetic, Domain, Value, Width};

/// The component type of an operand that the checker has made a scalar or a vector.
pub(super) fn scalar_of(expression: &Expr) -> Scalar {
    expression.ty.component(0)
}

fn is_same_place(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Variable(a), ExprKind::Variable(b)) => a == b,
        (ExprKind::Member(a, i), ExprKind::Member(b, j)) => i == j && is_same_place(a, b),
        (ExprKind::Swizzle(a, i), ExprKind::Swizzle(b, j)) => i == j && is_same_place(a, b),
        _ => false,
    }
}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    /// Runs an expression for its side effects.
    pub(super) fn effect(&mut self, expression: &Expr, mask: D::Mask) {
        let start = self.push(expression, mask);
        self.context.stack.truncate(start);
    }

    /// Runs a scalar that chooses a path or an address.
    pub(super) fn choice(&mut self, expression: &Expr, mask: D::Mask) -> D::Word {
        self.push(expression, mask);
        let value = self.pop();
        self.decide(Site { span: expression.span, mask }, value)
    }

    /// Splits `mask` into the lanes where a condition holds and those where it does not.
    pub(super) fn test(&mut self, condition: &Expr, mask: D::Mask) -> (D::Mask, D::Mask) {
        let bits = self.choice(condition, mask);
        let holds = self.domain.nonzero(&bits);
        self.domain.part(self.landmark(condition.span), mask, holds)
    }

    /// As [`push`](Self::push), for the value of `variable`.
    #[inline]
    pub(super) fn push_for(&mut self, variable: Option<VariableId>, value: &Expr, mask: D::Mask) -> usize {
        if !self.domain.shakes() {
            return self.push(value, mask);
        }
        let is_precise = variable.is_some_and(|id| self.context.program.variables[id.0].is_precise);
        let outer = std::mem::replace(&mut self.context.is_precise, is_precise);
        let start = self.push(value, mask);
        self.context.is_precise = outer;
        start
    }

    /// Whether an operator rounds as IEEE 754 has it. A compiler may still fold constants in doubles.
    fn is_held(&self, operation: &Expr) -> bool {
        (self.context.is_precise || self.context.is_strict)
            && self.traces()
            && self.context.program.is_run_time(operation)
    }

    /// Pushes the expression's components, and returns where they start. All but the commonest kinds are kept out of
    /// line, since each call pays for the largest frame.
    pub(super) fn push(&mut self, expression: &Expr, mask: D::Mask) -> usize {
        let start = self.context.stack.len();
        let (site, ty) = (Site { span: expression.span, mask }, &expression.ty);
        self.domain.focus(mask);
        match &expression.kind {
            ExprKind::Literal(bits) => {
                let scalar = scalar_of(expression);
                let value = Value::new(self.domain.at(scalar.width()).constant(*bits));
                let value = self.bounded(scalar, value);
                self.context.stack.push(value);
            }
            ExprKind::Variable(_) | ExprKind::Member(..) | ExprKind::Index(..) | ExprKind::Swizzle(..) => {
                match self.cells_of(expression) {
                    Some(cells) => {
                        cells.for_each(|cell| self.context.stack.push(self.state.cells[cell].clone()))
                    }
                    None => self.push_place(expression, mask),
                }
            }
            ExprKind::Convert(operand) => {
                self.push(operand, mask);
                self.convert_top(site, &operand.ty, ty);
            }
            ExprKind::Construct(operands) => self.construct(site, operands, ty),
            ExprKind::Unary(op, operand) => {
                self.push(operand, mask);
                self.replace(start, ty.size(), |this, k| {
                    if *op == UnaryOp::Negate {
                        this.check_negation(site, operand, &this.at(start + k));
                    }
                    this.unary(site, *op, scalar_of(operand), &this.at(start + k))
                });
            }
            ExprKind::Binary(op, left, right) => {
                self.push_operand(left, mask);
                let second = self.push_operand(right, mask);
                if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && is_same_place(left, right) {
                    self.forbid_zeros(site, second, scalar_of(right));
                }
                if op.is_comparison() && self.domain.keeps_trail() {
                    self.note_threshold(site, *op, scalar_of(left), (start, second));
                }
                if *op != BinaryOp::Remainder && self.is_held(expression) {
                    self.domain.hold(true);
                    self.combine(site, *op, scalar_of(left), (start, second), ty.size());
                    self.domain.hold(false);
                } else {
                    self.combine(site, *op, scalar_of(left), (start, second), ty.size());
                }
            }
            ExprKind::ShortCircuit(op, left, right) => self.short_circuit(*op, left, right, mask),
            ExprKind::Select(condition, then, otherwise) => self.select(site, condition, then, otherwise),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, mask)
            }
            ExprKind::Assign(target, value) => {
                self.push_for(target.root(), value, mask);
                self.assign(site, target, start);
            }
            ExprKind::Compound(op, target, value) => self.compound(site, *op, target, value),
            ExprKind::Step(step, target) => self.step(site, *step, target),
            ExprKind::Comma(first, second) => {
                self.effect(first, mask);
                self.push(second, mask);
            }
            ExprKind::Call(function, arguments) => self.call(site, *function, arguments),
            ExprKind::Intrinsic(intrinsic, arguments) => self.intrinsic(site, *intrinsic, arguments, ty),
            ExprKind::Access(access, roles, arguments) => self.access(site, *access, roles, arguments, ty),
            ExprKind::Exchange(exchange, arguments) => self.exchange(site, *exchange, arguments, ty),
            ExprKind::Atomic(atomic, arguments) => self.atomic(site, *atomic, arguments, ty),
            ExprKind::Barrier(barrier) => self.barrier(site, *barrier),
            ExprKind::Open(reason, operand) => {
                self.undefine(site, D::ALL, reason);
                self.push(operand, mask);
            }
        }
        if let Some(observer) = &mut self.context.observer {
            observer.value(expression, &self.context.stack[start..], mask);
        }
        start
    }

    /// As [`push`](Self::push), but without a call for a plain number or a variable.
    #[inline(always)]
    fn push_operand(&mut self, operand: &Expr, mask: D::Mask) -> usize {
        let start = self.context.stack.len();
        match (&operand.kind, &operand.ty) {
            _ if self.context.observer.is_some() => return self.push(operand, mask),
            (&ExprKind::Literal(bits), Type::Scalar(scalar)) if scalar.is_plain() => {
                self.context.stack.push(Value::new(self.domain.constant(bits as u32)))
            }
            (&ExprKind::Variable(variable), Type::Scalar(_)) if self.is_in_cells(variable) => {
                self.context.stack.push(self.state.cells[self.context.homes[variable.0]].clone())
            }
            _ => return self.push(operand, mask),
        }
        self.domain.focus(mask);
        start
    }

    #[inline(never)]
    fn push_place(&mut self, expression: &Expr, mask: D::Mask) {
        let (start, place) = (self.context.stack.len(), self.place(expression, mask));
        self.read(&place);
        self.keep_top(start, expression.ty.size());
    }

    /// Replaces two operands, which start at these places on top of the stack, by the operator's result.
    fn combine(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        scalar: Scalar,
        (left, right): (usize, usize),
        size: usize,
    ) {
        let (start, is_whole) = (left.min(right), scalar.is_plain() && !scalar.is_float());
        // Operators push nothing, so they can read their operands where they lie.
        let mut stack = std::mem::take(&mut self.context.stack);
        for k in 0..size {
            let (a, b) = (&stack[left + k], &stack[right + k]);
            if is_whole && [a.unset, a.inexact, b.unset, b.inexact].iter().all(|&marks| marks == D::NONE) {
                stack[start + k].bits = self.on_integers(site, op, scalar, &a.bits, &b.bits);
            } else {
                stack[start + k] = self.binary(site, op, scalar, a, b);
            }
        }
        stack.truncate(start + size);
        self.context.stack = stack;
    }

    #[inline(never)]
    fn note_threshold(&mut self, site: Site<D>, op: BinaryOp, scalar: Scalar, (left, right): (usize, usize)) {
        use BinaryOp::{Greater, GreaterEqual, Less, LessEqual};
        if matches!(op, Less | LessEqual | Greater | GreaterEqual)
            && scalar.is_float()
            && scalar.width() == Width::Bits32
        {
            for k in 0..right - left {
                let (a, b) = (self.at(left + k), self.at(right + k));
                self.domain.weigh(self.landmark(site.span), site.mask, &a.bits, &b.bits);
            }
        }
    }

    /// A compiler may cancel `x / x`, so the integers on the stack from `start` up must not be zero.
    fn forbid_zeros(&mut self, site: Site<D>, start: usize, scalar: Scalar) {
        for index in (start..self.context.stack.len()).filter(|_| !scalar.is_float()) {
            let zero = self.domain.at(scalar.width()).equals(&self.context.stack[index].bits, 0);
            self.undefine(site, zero, "divides a zero by itself");
        }
    }

    #[inline(never)]
    fn construct(&mut self, site: Site<D>, operands: &[Expr], ty: &Type) {
        let start = self.context.stack.len();
        for operand in operands {
            let first = self.push(operand, site.mask);
            for index in first..self.context.stack.len() {
                let (from, to) = (operand.ty.component(index - first), ty.component(index - start));
                self.context.stack[index] = self.convert(site, from, to, self.at(index));
            }
        }
    }

    #[inline(never)]
    fn short_circuit(&mut self, op: BinaryOp, left: &Expr, right: &Expr, mask: D::Mask) {
        let (holds, fails) = self.test(left, mask);
        let (undecided, decided) = if op == BinaryOp::And { (holds, 0) } else { (fails, 1) };
        let mut result = Value::new(self.domain.constant(decided));
        if undecided != D::NONE {
            self.push(right, undecided);
            let value = self.pop();
            result.assign(self.domain, undecided, &value);
            self.domain.focus(mask);
        }
        self.context.stack.push(result);
    }

    #[inline(never)]
    fn conditional(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, mask: D::Mask) {
        let (holds, fails) = self.test(condition, mask);
        if holds == D::NONE || fails == D::NONE {
            self.push(if holds == D::NONE { otherwise } else { then }, mask);
            return;
        }
        let (first, second) = (self.push(then, holds), self.push(otherwise, fails));
        self.domain.focus(mask);
        self.replace(first, second - first, |this, k| {
            let mut value = this.at(second + k);
            value.assign(this.domain, holds, &this.context.stack[first + k]);
            value
        });
    }

    #[inline(never)]
    fn select(&mut self, site: Site<D>, condition: &Expr, then: &Expr, otherwise: &Expr) {
        let [start, first, second] =
            [condition, then, otherwise].map(|operand| self.push(operand, site.mask));
        self.replace(start, second - first, |this, k| {
            let condition = this.at(if first - start == 1 { start } else { start + k });
            this.require_set(site, &condition);
            let (holds, mut value) = (this.domain.nonzero(&condition.bits), this.at(second + k));
            if this.domain.keeps_trail() {
                this.domain.part(this.landmark(site.span), site.mask, holds);
            }
            value.assign(this.domain, holds, &this.context.stack[first + k]);
            value.inexact = this.domain.or(value.inexact, condition.inexact);
            value
        });
    }

    #[inline(never)]
    fn compound(&mut self, site: Site<D>, op: BinaryOp, target: &Expr, value: &Expr) {
        let start = self.push(value, site.mask);
        let place = self.place(target, site.mask);
        let old = self.read(&place);
        self.convert_top(site, &target.ty, &value.ty);
        self.combine(site, op, scalar_of(value), (old, start), old - start);
        self.convert_top(site, &value.ty, &target.ty);
        self.write(site, &place, start);
    }

    #[inline(never)]
    fn step(&mut self, site: Site<D>, step: Step, target: &Expr) {
        let place = self.place(target, site.mask);
        let old = self.read(&place);
        let (new, stored) = (self.context.stack.len(), scalar_of(target));
        let scalar = stored.promoted();
        let one = Value::new(self.domain.at(scalar.width()).constant(scalar.one()));
        self.replace(new, new - old, |this, k| {
            let value = this.binary(site, step.operator(), scalar, &this.at(old + k), &one);
            this.convert(site, scalar, stored, value)
        });
        self.write(site, &place, new);
        if step.is_postfix() {
            self.context.stack.truncate(new);
        } else {
            self.keep_top(old, new - old);
        }
    }
}
