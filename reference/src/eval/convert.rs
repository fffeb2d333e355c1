//! Conversions between component types and between shapes.

use hlslsmith_hlsl::{Scalar, Type};

use super::{Evaluator, FRAGILE, Site, exact};
use crate::ops::{Compare, Unary};
use crate::{Arithmetic, Domain, Value};

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    /// Converts the value on top of the stack. One component is broadcast, and surplus ones are dropped.
    pub(super) fn convert_top(&mut self, site: Site<D>, from: &Type, to: &Type) {
        let (old_size, new_size) = (from.size(), to.size());
        let start = self.context.stack.len() - old_size;
        if old_size < new_size {
            self.context.stack.resize(start + new_size, self.at(start));
        }
        for k in new_size..old_size {
            self.drop_component(site, from.component(k), to.scalar(), start + k);
        }
        self.context.stack.truncate(start + new_size);
        for k in 0..new_size {
            let (from, to) = (from.component(k.min(old_size - 1)), to.component(k));
            if from != to {
                self.context.stack[start + k] = self.convert(site, from, to, self.at(start + k));
            }
        }
    }

    /// glslang converts a whole vector and then truncates it, so a float that is dropped must fit too.
    fn drop_component(&mut self, site: Site<D>, from: Scalar, to: Option<Scalar>, index: usize) {
        if let (true, Some(to @ (Scalar::Int | Scalar::Uint))) = (from.is_float(), to) {
            let value = self.at(index);
            let overflows = self.domain.conversion_overflows(to == Scalar::Int, &value.bits);
            let doubtful = self.domain.or(value.unset, value.inexact);
            let lanes = self.domain.or(overflows, doubtful);
            self.flag(FRAGILE, site, lanes);
        }
    }

    pub(super) fn convert(&mut self, site: Site<D>, from: Scalar, to: Scalar, value: Value<D>) -> Value<D> {
        let keeps_bits = from == to || from.is_float() == to.is_float() && to != Scalar::Bool;
        if keeps_bits {
            return value;
        }
        self.require_set(site, &value);
        let a = &value.bits;
        let (bits, doubtful) = match (from.is_float(), to) {
            (false, Scalar::Bool) => (self.truth(a), D::NONE),
            (false, _) => {
                let signed = from == Scalar::Int;
                let bits = self.domain.unary(if signed { Unary::SToF } else { Unary::UToF }, a);
                (bits, exact::integer_rounds(self.domain, signed, a))
            }
            (true, Scalar::Bool) => {
                let zero = self.domain.compare_constant(Compare::FEq, a, 0);
                let nonzero = self.domain.not(zero);
                (self.domain.word_of(nonzero, 1), self.domain.unusual(a))
            }
            (true, _) => {
                let signed = to == Scalar::Int;
                let overflows = self.domain.conversion_overflows(signed, a);
                self.risk(site, &value);
                self.undefine(site, overflows, "converts a float that does not fit the integer type");
                (self.domain.unary(if signed { Unary::FToS } else { Unary::FToU }, a), D::NONE)
            }
        };
        Value { inexact: self.domain.or(value.inexact, doubtful), ..Value::new(bits) }
    }

    /// The `bool` of an integer.
    pub(super) fn truth(&mut self, bits: &D::Word) -> D::Word {
        let nonzero = self.domain.nonzero(bits);
        self.domain.word_of(nonzero, 1)
    }
}
