//! Loads and stores of constant, raw and structured buffers.

use smallvec::SmallVec;

use super::{Access, Accessed, Request, Role};
use crate::ops::Binary;
use crate::{Arithmetic, Domain, Shape, Value};

impl<D: Domain> Request<'_, D> {
    pub(super) fn on_words(&self, domain: &mut D) -> Accessed<D> {
        let environment = domain.environment();
        let has_bounds = environment.has_bounds || self.resource.shape == Shape::Constants;
        // Addresses count in the size of what is moved.
        let is_short = matches!(self.access, Access::LoadShorts | Access::StoreShorts);
        let length = (environment.contents(self.view).words.len() as u32) << u32::from(is_short);
        let unit = if is_short { 1 } else { 2 };
        let (bytes, index) = (self.word(domain, Role::Address, 0), self.word(domain, Role::Address, 1));
        let offset = domain.with_constant(Binary::UShr, &bytes, unit);
        // Each part of the address has its own bound, so that none wraps round or reaches a neighbour.
        let (start, room, past_end) = if self.resource.shape == Shape::Structured {
            let stride = (self.resource.stride() >> unit).max(1);
            let element = domain.with_constant(Binary::Mul, &index, stride);
            (domain.binary(Binary::Add, &element, &offset), stride, domain.at_least(&index, length / stride))
        } else {
            (offset.clone(), length, D::NONE)
        };
        let stored = self.operand(Role::Value);
        if let Access::Atomic(atomic) = self.access {
            let too_far = domain.at_least(&offset, (room + 1).saturating_sub(stored.len() as u32));
            let outside = domain.or(past_end, too_far);
            return Accessed {
                values: self.update(domain, atomic, &start, outside),
                outside,
                unbounded: outside,
            };
        }
        let mut accessed = Accessed { values: SmallVec::new(), outside: D::NONE, unbounded: D::NONE };
        for word in 0..if self.access.writes() { stored.len() } else { self.width } {
            let too_far = domain.at_least(&offset, room.saturating_sub(word as u32));
            let outside = domain.or(past_end, too_far);
            let unbounded = match self.resource.shape {
                _ if !has_bounds => outside,
                Shape::Structured => too_far,
                _ => D::NONE,
            };
            let inside = domain.without(self.mask, outside);
            let address = domain.with_constant(Binary::Add, &start, word as u32);
            match (self.access, stored.get(word)) {
                (Access::Store, Some(value)) => domain.store(inside, self.view, &address, value),
                (Access::StoreShorts, Some(value)) => domain.store_short(inside, self.view, &address, value),
                _ => {
                    let mut value = self.load_within(domain, inside, outside, &address);
                    value.unset = domain.or(value.unset, unbounded);
                    accessed.values.push(value);
                }
            }
            accessed.outside = domain.or(accessed.outside, outside);
            accessed.unbounded = domain.or(accessed.unbounded, unbounded);
        }
        accessed
    }

    /// A number for the lanes `inside`, and zero for those `outside`.
    pub(super) fn load_within(
        &self,
        domain: &mut D,
        inside: D::Mask,
        outside: D::Mask,
        address: &D::Word,
    ) -> Value<D> {
        let load = if self.access == Access::LoadShorts { D::load_short } else { D::load };
        let (mut value, zero) = (load(domain, inside, self.view, address), Value::new(domain.constant(0)));
        value.assign(domain, outside, &zero);
        value
    }
}
