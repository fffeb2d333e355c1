//! Atomic operations, and the memory that a group shares.

use smallvec::{SmallVec, smallvec};

use super::{Access, Accessed, Request, Role};
use crate::ops::Binary;
use crate::{Arithmetic, Combine, Domain, Kind, Value, Width};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atomic {
    Add,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    Exchange,
    /// Exchanges only if the memory has the bits of the `Reference`.
    CompareExchange,
}

impl Atomic {
    /// What it leaves in the place of `old`.
    pub(crate) fn apply(self, width: Width, old: u64, value: u64, reference: u64) -> u64 {
        let (combine, kind) = match self {
            Self::Exchange => return value,
            Self::CompareExchange => return if old == reference { value } else { old },
            Self::Add => (Combine::Add, Kind::Uint),
            Self::And => (Combine::And, Kind::Uint),
            Self::Or => (Combine::Or, Kind::Uint),
            Self::Xor => (Combine::Xor, Kind::Uint),
            Self::SMin => (Combine::Min, Kind::Int),
            Self::SMax => (Combine::Max, Kind::Int),
            Self::UMin => (Combine::Min, Kind::Uint),
            Self::UMax => (Combine::Max, Kind::Uint),
        };
        combine.apply(width.of(kind), old, value)
    }
}

/// An atomic operation on one word or two, by lanes that are in range.
pub struct Update<'a, D: Domain> {
    pub atomic: Atomic,
    pub value: &'a [Value<D>],
    pub reference: &'a [Value<D>],
    /// Something takes the result.
    pub is_wanted: bool,
}

impl<D: Domain> Request<'_, D> {
    /// Performs it at a word's address. The lanes `outside` get an unset result.
    pub(super) fn update(
        &self,
        domain: &mut D,
        atomic: Atomic,
        address: &D::Word,
        outside: D::Mask,
    ) -> SmallVec<[Value<D>; 4]> {
        let (value, reference) = (self.operand(Role::Value), self.operand(Role::Reference));
        let inside = domain.without(self.mask, outside);
        let mut old = domain.update(
            inside,
            self.view,
            address,
            &Update { atomic, value, reference, is_wanted: self.width > 0 },
        );
        old.iter_mut().for_each(|word| word.unset = domain.or(word.unset, outside));
        old
    }

    /// Shared memory has no bounds.
    pub(super) fn on_shared(&self, domain: &mut D) -> Accessed<D> {
        let bytes = self.word(domain, Role::Address, 0);
        let (start, stored) = (domain.with_constant(Binary::UShr, &bytes, 2), self.operand(Role::Value));
        let room = |words: usize| (self.resource.element.len() + 1).saturating_sub(words) as u32;
        let (mut values, mut all_outside) = (smallvec![], D::NONE);
        if let Access::Atomic(atomic) = self.access {
            all_outside = domain.at_least(&start, room(stored.len()));
            values = self.update(domain, atomic, &start, all_outside);
        }
        let count = match self.access {
            Access::Load => self.width,
            Access::Store => stored.len(),
            _ => 0,
        };
        for word in 0..count {
            let outside = domain.at_least(&start, room(word + 1));
            let inside = domain.without(self.mask, outside);
            let address = domain.with_constant(Binary::Add, &start, word as u32);
            if let Some(value) = stored.get(word) {
                domain.store(inside, self.view, &address, value);
            } else {
                let value = domain.load(inside, self.view, &address);
                values.push(Value { unset: domain.or(value.unset, outside), ..value });
            }
            all_outside = domain.or(all_outside, outside);
        }
        Accessed { values, outside: all_outside, unbounded: all_outside }
    }
}
