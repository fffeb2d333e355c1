//! Conversions between component types and between shapes.

use hlslsmith_hlsl::{Scalar, Type};

use super::{Evaluator, FRAGILE, Site, exact};
use hlslsmith_machine::ops::Compare;
use hlslsmith_machine::{Arithmetic, Domain, Value};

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
        if let Some(to) = to.filter(|&to| from.is_float() && !to.is_float() && to != Scalar::Bool) {
            let value = self.at(index);
            let overflows = self.domain.at(from.width()).overflows(to.format(), &value.bits);
            let doubtful = self.domain.or(value.unset, value.inexact);
            let lanes = self.domain.or(overflows, doubtful);
            self.flag(FRAGILE, site, lanes);
        }
    }

    pub(super) fn convert(&mut self, site: Site<D>, from: Scalar, to: Scalar, value: Value<D>) -> Value<D> {
        let (width, is_alike) = (from.width(), from.is_float() == to.is_float());
        if from == to || is_alike && width == to.width() && to != Scalar::Bool {
            return self.bounded(to, value);
        }
        self.require_set(site, &value);
        let (a, mut at) = (&value.bits, self.domain.at(width));
        let (bits, doubtful) = if to == Scalar::Bool {
            let zero = at.compare_constant(if from.is_float() { Compare::FEq } else { Compare::Eq }, a, 0);
            let nonzero = at.domain.not(zero);
            (at.word_of(nonzero, 1), if from.is_float() { at.unusual(a) } else { D::NONE })
        } else {
            let bits = at.convert(from.kind(), to.format(), a);
            let doubtful = match (from.is_float(), to.is_float()) {
                (false, false) => D::NONE,
                (false, true) => exact::integer_rounds(self.domain, from, to.width(), a),
                (true, true) if at.domain.shakes() => at.unusual(a),
                (true, true) => exact::float_rounds(self.domain, width, to.width(), a),
                (true, false) => {
                    let overflows = at.overflows(to.format(), a);
                    self.risk(site, &value);
                    self.undefine(site, overflows, "converts a float that does not fit the integer type");
                    D::NONE
                }
            };
            (bits, doubtful)
        };
        let inexact = self.domain.or(value.inexact, doubtful);
        self.bounded(to, Value { inexact, ..Value::new(bits) })
    }

    /// A value of minimum precision is inexact where it depends on how many bits a device gives it.
    #[inline(always)]
    pub(super) fn bounded(&mut self, scalar: Scalar, mut value: Value<D>) -> Value<D> {
        if scalar.is_minimum() {
            let open = exact::needs_more_bits(self.domain, scalar, &value.bits);
            value.inexact = self.domain.or(value.inexact, open);
        }
        value
    }

    /// The `bool` of an integer.
    pub(super) fn truth(&mut self, bits: &D::Word) -> D::Word {
        let nonzero = self.domain.nonzero(bits);
        self.domain.word_of(nonzero, 1)
    }
}
