//! Shared memory, barriers, atomics, and operations on waves and quads.

use hlslsmith_hlsl::typed::{Expr, VariableId};
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{
    Arithmetic, Atomic, Barrier, Combine, Domain, Exchange, Meeting, Promise, Update, Value, View,
};

use super::resource::{Values, number_of, words_of};
use super::{DISCARDED, Evaluator, Site, exact};

/// A `groupshared` variable, or an element of an array in it.
pub(super) struct Shared<D: Domain> {
    view: View,
    /// Of the whole variable.
    ty: Type,
    stride: usize,
    /// The words that indices add.
    offset: D::Word,
}

impl<D: Domain> Shared<D> {
    /// By `index` elements of `size` components.
    pub(super) fn moved(&self, domain: &mut D, index: &D::Word, size: usize) -> Self {
        let words = domain.with_constant(Binary::Mul, index, (size * self.stride) as u32);
        Self { offset: domain.binary(Binary::Add, &self.offset, &words), ty: self.ty.clone(), ..*self }
    }

    fn address(&self, domain: &mut D, component: usize, word: usize) -> D::Word {
        domain.with_constant(Binary::Add, &self.offset, (component * self.stride + word) as u32)
    }

    pub(super) fn load(&self, domain: &mut D, mask: D::Mask, component: usize) -> Value<D> {
        let load = |word| {
            let address = self.address(domain, component, word);
            domain.load(mask, self.view, &address)
        };
        let words = (0..self.ty.component(component).bytes().div_ceil(4)).map(load).collect();
        number_of(domain, words)
    }

    pub(super) fn store(&self, domain: &mut D, mask: D::Mask, component: usize, value: &Value<D>) {
        for (word, value) in
            words_of(domain, value.clone(), self.ty.component(component).width()).iter().enumerate()
        {
            let address = self.address(domain, component, word);
            domain.store(mask, self.view, &address, value);
        }
    }

    pub(super) fn update(
        &self,
        domain: &mut D,
        mask: D::Mask,
        component: usize,
        update: &Update<'_, D>,
    ) -> Values<D> {
        let address = self.address(domain, component, 0);
        domain.update(mask, self.view, &address, update)
    }
}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn shared(&mut self, variable: VariableId) -> Shared<D> {
        let (view, ty) =
            (View(self.context.homes[variable.0] as u32), &self.context.program.variables[variable.0].ty);
        Shared { view, ty: ty.clone(), stride: ty.shared_stride(), offset: self.domain.constant(0) }
    }

    #[inline(never)]
    pub(super) fn barrier(&mut self, site: Site<D>, barrier: Barrier) {
        self.context.effects += 1;
        let stranded = self.domain.barrier(barrier, site.mask);
        self.undefine(site, stranded, "waits at a barrier that some thread of its group does not come to");
        if barrier.waits {
            self.forbid_strangers(site);
        }
    }

    /// No format says whether the lanes that fall into a `case` join those that jump to it.
    fn forbid_strangers(&mut self, site: Site<D>) {
        let here = self.domain.present(site.mask);
        let mut meet =
            |sides: &[D::Mask; 2]| sides.iter().all(|&side| self.domain.and(side, here) != D::NONE);
        if self.context.strangers.iter().any(&mut meet) {
            self.undefine(site, D::ALL, "meets lanes in a `case` that only some of them fell into");
        }
    }

    #[inline(never)]
    pub(super) fn atomic(&mut self, site: Site<D>, atomic: Atomic, arguments: &[Expr], ty: &Type) {
        let (start, scalar) = (self.context.stack.len(), arguments[0].ty.component(0));
        let place = self.place(&arguments[0], site.mask);
        let mut operands = Vec::new();
        for argument in &arguments[1..] {
            self.push(argument, site.mask);
            let mut value = self.pop();
            self.require_set(site, &value);
            if scalar.is_float() && atomic == Atomic::CompareExchange {
                let open = exact::has_open_bits(&mut self.domain.at(scalar.width()), &value.bits);
                value.inexact = self.domain.or(value.inexact, open);
            }
            operands.push(words_of(self.domain, value, scalar.width()));
        }
        let value = &operands.pop().expect("it has an operand");
        let (reference, is_wanted) = (&operands.pop().unwrap_or_default(), *ty != Type::Void);
        let words = self.update(site, &place, &Update { atomic, value, reference, is_wanted });
        self.context.stack.truncate(start);
        if is_wanted {
            let mut old = number_of(self.domain, words);
            // A helper changes nothing, and gets some value.
            old.inexact = self.domain.or(old.inexact, self.state.flags[DISCARDED]);
            self.context.stack.push(old);
        }
    }

    #[inline(never)]
    pub(super) fn exchange(&mut self, site: Site<D>, exchange: Exchange, arguments: &[Expr], ty: &Type) {
        let start = self.context.stack.len();
        arguments.iter().for_each(|argument| _ = self.push(argument, site.mask));
        let mut values = self.context.stack.split_off(start);
        let Some(first) = arguments.first() else {
            let results = self.meet(site, exchange, Scalar::Uint, &[]);
            return self.context.stack.extend(results);
        };
        let (scalar, rest) = (first.ty.component(0), values.split_off(first.ty.size()));
        rest.iter().for_each(|chooser| _ = self.decide(site, chooser.clone()));
        for (component, mut value) in values.into_iter().enumerate() {
            let doubtful = self.doubts(exchange, scalar, &value);
            value.inexact = self.domain.or(value.inexact, doubtful);
            let operands = [&[value], &rest[..]].concat();
            let mut results = self.meet(site, exchange, scalar, &operands);
            if exchange.keeps_format() {
                let rounds = self.rounds(site, exchange, scalar, operands, &mut results[0]);
                results[0].inexact = self.domain.or(results[0].inexact, rounds);
                results[0] = self.bounded(ty.component(0), results[0].clone());
            }
            if exchange != Exchange::Match || component == 0 {
                self.context.stack.extend(results);
                continue;
            }
            for (all, own) in self.context.stack[start..].iter_mut().zip(results) {
                *all = Value {
                    bits: self.domain.binary(Binary::And, &all.bits, &own.bits),
                    ..all.marked_as(self.domain, &own)
                };
            }
        }
    }

    fn meet(
        &mut self,
        site: Site<D>,
        exchange: Exchange,
        scalar: Scalar,
        operands: &[Value<D>],
    ) -> Values<D> {
        if exchange.looks() {
            self.forbid_strangers(site);
        }
        self.domain.exchange(&self.meeting(site, exchange, scalar, operands))
    }

    fn meeting<'m>(
        &self,
        site: Site<D>,
        exchange: Exchange,
        scalar: Scalar,
        operands: &'m [Value<D>],
    ) -> Meeting<'m, D> {
        Meeting {
            exchange,
            format: scalar.format(),
            operands,
            mask: site.mask,
            helpers: self.state.flags[DISCARDED],
            promise: Promise::Together,
            helpers_may_join: false,
            is_aside: false,
        }
    }

    /// The lanes whose float gives the others a result that may be another.
    fn doubts(&mut self, exchange: Exchange, scalar: Scalar, value: &Value<D>) -> D::Mask {
        let mut at = self.domain.at(scalar.width());
        match (exchange, exchange.combination()) {
            _ if !scalar.is_float() => D::NONE,
            (Exchange::AllEqual | Exchange::Match, _) => exact::has_open_bits(&mut at, &value.bits),
            (_, Some(Combine::Min | Combine::Max)) => at.unusual(&value.bits),
            (Exchange::Derivative { .. }, _) | (_, Some(_)) if exact::is_shaken(at.domain, scalar) => {
                at.unusual(&value.bits)
            }
            // Only whole numbers stay on the grid in whatever order they are multiplied.
            (_, Some(Combine::Mul)) => {
                let floor = at.unary(Unary::Floor, &value.bits);
                let is_whole = at.compare(Compare::FEq, &floor, &value.bits);
                let (fraction, off_grid) =
                    (self.domain.not(is_whole), exact::off_grid(self.domain, scalar, &[&value.bits]));
                self.domain.or(fraction, off_grid)
            }
            (Exchange::Derivative { .. }, _) | (_, Some(_)) => {
                exact::off_grid(self.domain, scalar, &[&value.bits])
            }
            _ => D::NONE,
        }
    }

    /// The lanes whose result may be rounded. A device adds and multiplies in any order, so the largest part counts.
    fn rounds(
        &mut self,
        site: Site<D>,
        exchange: Exchange,
        scalar: Scalar,
        mut operands: Vec<Value<D>>,
        result: &mut Value<D>,
    ) -> D::Mask {
        let largest = match (exchange, exchange.combination()) {
            _ if !scalar.is_float() => return D::NONE,
            (Exchange::Derivative { .. }, _) => result.clone(),
            (_, Some(combine @ (Combine::Add | Combine::Mul))) => {
                let mut at = self.domain.at(scalar.width());
                let magnitude = at.float_magnitude(&operands[0].bits);
                operands[0].bits =
                    at.with(Binary::FMax, &magnitude, if combine == Combine::Mul { scalar.one() } else { 0 });
                let aside = Meeting { is_aside: true, ..self.meeting(site, exchange, scalar, &operands) };
                self.domain.exchange(&aside).remove(0)
            }
            _ => return D::NONE,
        };
        if self.domain.shakes() && exchange.is_of_wave() {
            // The domain moves this product only if its factor is off the grid.
            let (mut at, width) = (self.domain.at(scalar.width()), scalar.width());
            let moved = at.with(Binary::FMul, &largest.bits, scalar.one());
            let is_exact = at.compare(Compare::FEq, &moved, &largest.bits);
            let slack =
                at.with(Binary::FMul, &moved, width.rounded(8.0 / (1u64 << width.fraction_bits()) as f64));
            let blurred = self.domain.blur(scalar.format(), &result.bits, &slack);
            result.bits = self.domain.select(is_exact, &result.bits, &blurred);
        }
        exact::off_grid(self.domain, scalar, &[&largest.bits])
    }
}
