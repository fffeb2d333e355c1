//! The kinds of value that an evaluator can run on.
//!
//! All invocations run together under an execution mask. With concrete lanes that is a vectorised
//! interpreter. With terms it is symbolic execution: the mask is the path condition, and a masked store is an
//! if-then-else.

use smallvec::SmallVec;

use crate::ops::{Binary, Compare, Unary};
use crate::{
    Arithmetic, At, Barrier, Environment, Format, Landmark, Meeting, Operation, Request, Resource, Slot,
    Update, View, Width,
};

pub trait Domain: Sized {
    /// Up to 64 bits in every lane. Methods that name no width compute with the low 32.
    type Word: Clone;
    /// A set of lanes.
    type Mask: Copy + PartialEq;

    const ALL: Self::Mask;
    /// Evaluators skip code whose mask equals this.
    const NONE: Self::Mask;

    fn and(&mut self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn or(&mut self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn not(&mut self, a: Self::Mask) -> Self::Mask;

    /// Says that what is computed from now on is used only in `lanes`, so it may be anything in the others.
    fn focus(&mut self, _lanes: Self::Mask) {}

    /// Those of `lanes` whose values the domain still keeps track of. Evaluators need not run the others.
    fn followed(&mut self, lanes: Self::Mask) -> Self::Mask {
        lanes
    }

    /// Says that the source discards `lanes`. A domain may stop following them.
    fn discard(&mut self, _lanes: Self::Mask) {}

    /// Whether it heeds the next method.
    fn keeps_trail(&self) -> bool {
        false
    }

    /// Says that `lanes` have come to a part of the shader.
    fn reach(&mut self, _landmark: Landmark, _lanes: Self::Mask) {}

    /// Whether the domain shows what rounding does by [moving](crate::Shake) floats, so that it is no reason to mark one
    /// inexact. Only then do the next three methods matter.
    fn shakes(&self) -> bool {
        false
    }

    /// Says whether sums and products are `precise` from now on.
    fn hold(&mut self, _is_held: bool) {}

    /// `a`, for which a device may give a float that is off by `slack`, or an integer that is more by it.
    fn blur(&mut self, _format: Format, a: &Self::Word, _slack: &Self::Word) -> Self::Word {
        a.clone()
    }

    /// Says that `lanes` take a turn by `word`: bounds hold for them only if rounding cannot change it.
    fn trace(&mut self, _lanes: Self::Mask, _word: &Self::Word) {}

    fn constant(&mut self, bits: u32) -> Self::Word;
    fn unary(&mut self, op: Unary, a: &Self::Word) -> Self::Word;
    fn binary(&mut self, op: Binary, a: &Self::Word, b: &Self::Word) -> Self::Word;
    fn compare(&mut self, op: Compare, a: &Self::Word, b: &Self::Word) -> Self::Mask;
    fn select(&mut self, mask: Self::Mask, then: &Self::Word, otherwise: &Self::Word) -> Self::Word;

    /// Evaluators reach this through [`at`](Self::at), which leaves what is of 32 bits alone to the methods above.
    fn operate(&mut self, operation: Operation, a: &Self::Word, b: &Self::Word) -> Self::Word;
    /// 64 bits, from 32 of each.
    fn join(&mut self, low: &Self::Word, high: &Self::Word) -> Self::Word;
    /// The low 32 bits, and the high.
    fn halves(&mut self, a: &Self::Word) -> [Self::Word; 2];

    /// The operations at some width.
    #[inline(always)]
    fn at(&mut self, width: Width) -> At<'_, Self> {
        At { domain: self, width }
    }

    /// Replaces `target` in the lanes of `mask`.
    fn assign(&mut self, mask: Self::Mask, target: &mut Self::Word, value: &Self::Word) {
        *target = self.select(mask, value, target);
    }

    /// The bits that `word` has in all lanes of `mask`, if they are known to be the same.
    fn known(&mut self, word: &Self::Word, mask: Self::Mask) -> Option<u32>;

    /// Sorts the lanes of `mask` by their value of `word`, leaving out those where it is `limit` or more.
    fn split(&mut self, word: &Self::Word, mask: Self::Mask, limit: u32) -> Split<Self> {
        if let Some(value) = self.known(word, mask) {
            return (value < limit).then_some((value, mask)).into_iter().collect();
        }
        let groups = (0..limit).map(|value| {
            let equal = self.equals(word, value);
            (value, self.and(mask, equal))
        });
        groups.filter(|(_, lanes)| *lanes != Self::NONE).collect()
    }

    /// Its sizes and samplers hold in every domain. Its words hold only in concrete ones.
    fn environment(&self) -> &Environment;
    /// A component of a shader input.
    fn input(&mut self, slot: Slot, component: usize) -> Self::Word;
    /// A word of a constant buffer, or zero past its end.
    fn uniform(&mut self, view: View, word: u32) -> Self::Word;

    // Evaluators reach these through `Request::perform`, which keeps addresses in range.
    /// Reads the word at an address.
    fn load(&mut self, mask: Self::Mask, view: View, address: &Self::Word) -> Value<Self>;
    fn store(&mut self, mask: Self::Mask, view: View, address: &Self::Word, value: &Value<Self>);

    /// The address counts 16-bit numbers. Unless a domain knows better, this touches the whole word.
    fn load_short(&mut self, mask: Self::Mask, view: View, address: &Self::Word) -> Value<Self> {
        let (word, shift) = place_of_short(self, address);
        let value = self.load(mask, view, &word);
        let lowered = self.binary(Binary::UShr, &value.bits, &shift);
        Value { bits: self.with_constant(Binary::And, &lowered, 0xffff), ..value }
    }

    fn store_short(&mut self, mask: Self::Mask, view: View, address: &Self::Word, value: &Value<Self>) {
        let (word, shift) = place_of_short(self, address);
        let (old, ones) = (self.load(mask, view, &word), self.constant(0xffff));
        let (new, field) =
            (self.binary(Binary::Shl, &value.bits, &shift), self.binary(Binary::Shl, &ones, &shift));
        let (changed, marked) = (self.binary(Binary::Xor, &old.bits, &new), old.marked_as(self, value));
        let changed = self.binary(Binary::And, &changed, &field);
        let bits = self.binary(Binary::Xor, &marked.bits, &changed);
        self.store(mask, view, &word, &Value { bits, ..marked });
    }

    /// Steps a buffer's counter, and gives the lesser of its two values.
    fn count(&mut self, mask: Self::Mask, view: View, goes_up: bool) -> Value<Self>;
    /// Samples or gathers.
    fn sample(&mut self, request: &Request<'_, Self>) -> [Value<Self>; 4];

    // A domain that has one lane stand for all is never given a shader with shared memory.

    /// Makes shared memory for this group, all unset.
    fn share(&mut self, _memory: &Resource) -> View {
        unreachable!("these lanes have no group")
    }

    /// Gives the words that were at an address.
    fn update(
        &mut self,
        _mask: Self::Mask,
        _view: View,
        _address: &Self::Word,
        _update: &Update<'_, Self>,
    ) -> SmallVec<[Value<Self>; 4]> {
        unreachable!("these lanes have no order")
    }

    /// Gives the lanes that wait for a thread that is elsewhere.
    fn barrier(&mut self, _barrier: Barrier, _mask: Self::Mask) -> Self::Mask {
        unreachable!("these lanes have no group")
    }

    fn exchange(&mut self, _meeting: &Meeting<'_, Self>) -> SmallVec<[Value<Self>; 4]> {
        unreachable!("these lanes have no neighbours")
    }

    /// The lanes that start as helpers: pixels that only fill a quad.
    fn helpers(&mut self) -> Self::Mask {
        Self::NONE
    }

    /// Those of `lanes` that other lanes can see.
    fn present(&mut self, lanes: Self::Mask) -> Self::Mask {
        lanes
    }

    /// Runs a loop for the lanes in `entering`, and returns those that it gave up on while they still ran.
    ///
    /// `trip` runs the loop once from its head for the given lanes, and returns the lanes that come back to
    /// the head. All that it reads or changes from one trip to the next is in the [`State`], or in a resource,
    /// so a domain may replace the state between trips. `site` tells the loop from the others in the text.
    fn iterate(
        &mut self,
        site: usize,
        state: &mut State<Self>,
        entering: Self::Mask,
        trip: &mut Trip<'_, Self>,
    ) -> Self::Mask;

    /// Says that a trip of the innermost loop has come to the numbered `point` with all the lanes that are still in it.
    /// As at the head, a domain may replace the state there. Returns the lanes that go on.
    #[inline(always)]
    fn waypoint(&mut self, _point: usize, _state: &mut State<Self>, lanes: Self::Mask) -> Self::Mask {
        lanes
    }

    /// Whether it is known that `op` on 32 bits gives the true result, be the operands signed or not.
    fn stays_small(&mut self, _op: Binary, _a: &Self::Word, _b: &Self::Word) -> bool {
        false
    }

    /// Says which of `lanes` take each side of a choice, and gives those that take the first and the second.
    #[inline(always)]
    fn part(&mut self, site: usize, lanes: Self::Mask, holds: Self::Mask) -> (Self::Mask, Self::Mask) {
        let sides = (self.and(lanes, holds), self.without(lanes, holds));
        self.reach(Landmark::Side(site, true), sides.0);
        self.reach(Landmark::Side(site, false), sides.1);
        sides
    }

    /// Says that `lanes` order two floats of 32 bits. Only those that are close show a threshold in the wrong place.
    fn weigh(&mut self, site: usize, lanes: Self::Mask, a: &Self::Word, b: &Self::Word) {
        // In units of the last place, so some half of a percent.
        let (close, zero) = (self.constant(1 << 16), self.constant(0));
        self.reach(Landmark::Threshold(site), lanes);
        for (is_above, larger, smaller) in [(true, a, b), (false, b, a)] {
            let gap = self.binary(Binary::Sub, larger, smaller);
            let (is_close, is_equal) =
                (self.compare(Compare::ULt, &gap, &close), self.compare(Compare::Eq, &gap, &zero));
            let near = self.without(is_close, is_equal);
            let near = self.and(lanes, near);
            self.reach(Landmark::Near(site, is_above), near);
        }
    }

    /// The lanes of `a` that are not in `b`.
    fn without(&mut self, a: Self::Mask, b: Self::Mask) -> Self::Mask {
        let others = self.not(b);
        self.and(a, others)
    }
}

/// The word that holds a 16-bit number, and its first bit there.
fn place_of_short<D: Domain>(domain: &mut D, address: &D::Word) -> (D::Word, D::Word) {
    let half = domain.with_constant(Binary::And, address, 1);
    (domain.with_constant(Binary::UShr, address, 1), domain.with_constant(Binary::Shl, &half, 4))
}

/// Values, each with the lanes that have it: see [`Domain::split`].
pub type Split<D> = SmallVec<[(u32, <D as Domain>::Mask); 4]>;

/// One trip of a loop: see [`Domain::iterate`].
pub type Trip<'a, D> = dyn FnMut(&mut D, &mut State<D>, <D as Domain>::Mask) -> <D as Domain>::Mask + 'a;

/// One component of a value.
pub struct Value<D: Domain> {
    pub bits: D::Word,
    /// Lanes where it was never set, or comes from something that was not.
    pub unset: D::Mask,
    /// Those unset lanes where not even `& 0` makes it set. Only in compiled code.
    pub poison: D::Mask,
    /// Lanes where it comes from a float that another compiler or device may round differently.
    pub inexact: D::Mask,
}

impl<D: Domain> Value<D> {
    pub fn new(bits: D::Word) -> Self {
        Self { bits, unset: D::NONE, poison: D::NONE, inexact: D::NONE }
    }

    pub fn unset(domain: &mut D) -> Self {
        Self { unset: D::ALL, ..Self::new(domain.constant(0)) }
    }

    /// Also unset, poisoned and inexact where `other` is.
    pub fn marked_as(&self, domain: &mut D, other: &Self) -> Self {
        Self {
            bits: self.bits.clone(),
            unset: domain.or(self.unset, other.unset),
            poison: domain.or(self.poison, other.poison),
            inexact: domain.or(self.inexact, other.inexact),
        }
    }

    /// Takes `value` in the lanes of `mask`.
    #[inline]
    pub fn assign(&mut self, domain: &mut D, mask: D::Mask, value: &Self) {
        domain.assign(mask, &mut self.bits, &value.bits);
        let marks = [
            (&mut self.unset, value.unset),
            (&mut self.poison, value.poison),
            (&mut self.inexact, value.inexact),
        ];
        for (old, new) in marks {
            if *old != new {
                let (taken, kept) = (domain.and(new, mask), domain.without(*old, mask));
                *old = domain.or(taken, kept);
            }
        }
    }
}

impl<D: Domain> Clone for Value<D> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { bits: self.bits.clone(), ..*self }
    }
}

/// Everything that running a shader changes. A trip of a loop leaves its shape as it was.
pub struct State<D: Domain> {
    /// The components of all variables, or of all registers.
    pub cells: Vec<Value<D>>,
    /// Lanes that wait at the end of a construct, and lanes that were discarded, undefined and so on.
    pub flags: Vec<D::Mask>,
}

impl<D: Domain> State<D> {
    /// Adds `lanes` to a flag.
    pub fn raise(&mut self, domain: &mut D, flag: usize, lanes: D::Mask) {
        self.flags[flag] = domain.or(self.flags[flag], lanes);
    }

    /// Empties a flag and returns the lanes it had.
    pub fn take(&mut self, flag: usize) -> D::Mask {
        std::mem::replace(&mut self.flags[flag], D::NONE)
    }
}

/// How a run ended. What resources hold is in the domain.
pub struct Outcome<D: Domain> {
    pub outputs: Vec<(Slot, Vec<Value<D>>)>,
    pub discarded: D::Mask,
    /// Lanes that did something which their language or format leaves undefined.
    pub undefined: D::Mask,
    /// Lanes that the domain gave up on in a loop.
    pub unfinished: D::Mask,
    /// Lanes whose branches or addresses depended on an inexact float. Only in the source.
    pub inexact: D::Mask,
    /// Lanes that a correct compiler may make undefined: they convert or divide by an inexact value, or drop a float
    /// from a conversion that it does not fit. Only in the source.
    pub fragile: D::Mask,
    /// Lanes in which the format lets a device choose another result. Only in compiled code.
    pub loose: D::Mask,
    /// Lanes that are defined here but not by Vulkan, so that a driver may differ.
    pub not_vulkan: D::Mask,
}
