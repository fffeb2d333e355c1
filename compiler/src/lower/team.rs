//! Shared memory, atomics, and operations on waves and quads.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::typed::{Expr, Variable};
use hlslsmith_ir::{Dest, Mask, Op, Operand, Stmt};
use hlslsmith_machine::{Atomic, Exchange, Resource, Width};

use super::builder::{Builder, Value, components};
use super::place::Place;
use super::resource::Handle;
use super::{Lowering, Result};
use crate::component::Component;

impl Lowering<'_> {
    pub(super) fn exchange(&mut self, exchange: Exchange, arguments: &[Expr]) -> Result<Value> {
        let values = self.values(arguments.iter())?;
        let builder = &mut self.builder;
        let Some(first) = arguments.first() else {
            return Ok(builder.exchange(exchange, Scalar::Uint, Component::Unset, &[]));
        };
        let (given, rest) = (first.ty.component(0), values.get(1).map_or(&[][..], |rest| rest));
        // Neither back end has the derivative of a half.
        let is_short_slope =
            matches!(exchange, Exchange::Derivative { .. }) && given.width() == Width::Bits16;
        let scalar = if is_short_slope { Scalar::Float } else { given };
        let operands = builder.convert_run(&values[0], given, scalar);
        let results: Value =
            operands.into_iter().flat_map(|value| builder.exchange(exchange, scalar, value, rest)).collect();
        Ok(match exchange {
            Exchange::Match => results[4..]
                .chunks(4)
                .fold(results[..4].into(), |all: Value, own| builder.apply(Op::And, &[&all, own])),
            _ => builder.convert_run(&results, scalar, given),
        })
    }

    /// `is_wanted` says that something takes the old value.
    pub(super) fn atomic(&mut self, atomic: Atomic, arguments: &[Expr], is_wanted: bool) -> Result<Value> {
        let (place, is_long) =
            (self.place(&arguments[0])?, arguments[0].ty.component(0).width() == Width::Bits64);
        let mut operands = self.values(arguments[1..].iter())?;
        for operand in operands.iter_mut().filter(|_| is_long) {
            *operand = self.builder.halves(operand).into_iter().flatten().collect();
        }
        let (value, reference) = (operands.pop().unwrap_or_default(), operands.pop().unwrap_or_default());
        let old = self.builder.update(
            &place,
            atomic,
            [&value, &reference],
            if is_wanted { value.len() } else { 0 },
        );
        Ok(if let [low, high] = old[..] { self.builder.join(&[low], &[high]) } else { old })
    }
}

impl Builder {
    pub(super) fn share(&mut self, Variable { name, ty, .. }: &Variable) -> Place {
        let memory = self.module.add_resource(Resource::shared(name, ty.size() * ty.shared_stride()));
        Place::shared(ty, Handle::of(memory))
    }

    fn exchange(
        &mut self,
        exchange: Exchange,
        scalar: Scalar,
        value: Component,
        rest: &[Component],
    ) -> Value {
        let second =
            if rest.is_empty() { Operand::Unset } else { self.operand(rest.iter().copied().enumerate()) };
        let (register, width) = (self.temporary(exchange.results()), exchange.results());
        let dest = Dest { register, mask: Mask::first(width as u8) };
        self.code.push(Stmt::Exchange {
            exchange,
            format: scalar.format(),
            dest,
            args: [value.splat(), second],
        });
        components(register, width).collect()
    }
}
