//! Barriers and atomics on concrete lanes, and what the ledger hears of every access.

use smallvec::SmallVec;

use super::{LANES, Lanes, Word, each_lane};
use crate::team::{Share, Sight};
use crate::{Atomic, Barrier, Update, Value, View, Visit, Wide, Width};

impl Value<Lanes> {
    fn share(&self, lane: usize) -> Share {
        let [unset, poison, inexact] = [self.unset, self.poison, self.inexact].map(|it| it >> lane & 1 != 0);
        Share { bits: self.bits.wide_lane(lane), unset, poison, inexact }
    }

    pub(super) fn shares(&self) -> impl Iterator<Item = Share> {
        (0..LANES).map(|lane| self.share(lane))
    }

    /// From the first 64. Missing ones are zero.
    pub(super) fn from_shares(shares: &[Share]) -> Self {
        let lanes =
            |has: fn(&Share) -> bool| (0..LANES).zip(shares).map(|(k, it)| u64::from(has(it)) << k).sum();
        Self {
            bits: Word::from_lanes(|lane| shares.get(lane).map_or(0, |share| share.bits)),
            unset: lanes(|it| it.unset),
            poison: lanes(|it| it.poison),
            inexact: lanes(|it| it.inexact),
        }
    }
}

/// One number from a word or two, the low one first.
fn joined(words: impl DoubleEndedIterator<Item = Share>) -> Share {
    words
        .rev()
        .fold(Share::default(), |high, low| high.with(low, high.bits << 32 | u64::from(low.bits as u32)))
}

impl Lanes {
    /// Gives the lanes whose read has no value. The address counts 16-bit numbers if it `is_short`.
    #[inline]
    pub(super) fn visit(
        &mut self,
        visit: Visit,
        mask: u64,
        view: View,
        address: &Word,
        is_short: bool,
    ) -> u64 {
        if self.memory.ledger.is_none() {
            0
        } else {
            self.visit_each(visit, mask & self.awake, view, address, is_short)
        }
    }

    #[inline(never)]
    fn visit_each(&mut self, visit: Visit, mask: u64, view: View, address: &Word, is_short: bool) -> u64 {
        let is_writable = !self.memory.cells[view.0 as usize].is_empty();
        let Some(ledger) = self.memory.ledger.as_mut().filter(|_| is_writable) else { return 0 };
        if visit != Visit::Write && ledger.is_shared(view) {
            self.team
                .look(Sight::Group, Wide::in_part((self.first - self.team.first) as usize / LANES, mask));
        }
        let (halves, mut stale) = (1 + u32::from(ledger.has_shorts && !is_short), 0);
        for lane in each_lane(mask) {
            let first = address.lane(lane) << u32::from(!is_short);
            for half in first..first + halves {
                stale |= u64::from(ledger.visit((view, half), visit, self.first + lane as u32)) << lane;
            }
        }
        stale
    }

    /// Gives the lanes that wait in vain.
    pub(super) fn meet(&mut self, barrier: Barrier, mask: Wide, awake: Wide) -> Wide {
        let here = mask & awake;
        if here == Wide::NONE {
            return here;
        }
        self.memory.ledger.iter_mut().for_each(|ledger| ledger.barrier(barrier, here));
        if !barrier.waits {
            return Wide::NONE;
        }
        self.team.look(Sight::Group, awake);
        if here == awake { Wide::NONE } else { here }
    }

    /// Lanes take their turns in order. What depends on that is inexact in the source, and unset in code.
    pub(super) fn update_each(
        &mut self,
        mask: u64,
        view: View,
        address: &Word,
        &Update { atomic, value, reference, is_wanted }: &Update<'_, Self>,
    ) -> SmallVec<[Value<Self>; 4]> {
        let (count, mut olds) = (value.len(), [Share::default(); LANES]);
        let width = if count == 1 { Width::Bits32 } else { Width::Bits64 };
        for lane in each_lane(mask) {
            let (invocation, start) = (self.first + lane as u32, address.lane(lane));
            let [value, reference] =
                [value, reference].map(|it| joined(it.iter().map(|word| word.share(lane))));
            let ledger = self.memory.ledger.as_mut().expect("a shader with atomics has a ledger");
            let (mut result, mut word) = (false, false);
            for address in start..start + count as u32 {
                let contest =
                    ledger.contest((view, 2 * address), (atomic, count, value.bits), is_wanted, invocation);
                (result, word) = (result || contest.result, word || contest.word);
            }
            let is_code = ledger.is_code;
            let doubt =
                |has: bool| Share { unset: has && is_code, inexact: has && !is_code, ..Share::default() };
            let mut words = SmallVec::<[Share; 2]>::new();
            for address in (start..start + count as u32).map(Word::from) {
                self.visit(Visit::Atomic, 1 << lane, view, &address, false);
                words.push(self.memory.peek(view, address.lane(lane)));
            }
            let old = joined(words.into_iter());
            let bits = atomic.apply(width, old.bits, value.bits, reference.bits);
            // An exchange sets an unset word. An inexact one stays so, since it may owe that to a rival.
            let kept = Share { unset: old.unset && atomic != Atomic::Exchange, poison: false, ..old };
            let new = kept.with(value, 0).with(reference, 0).with(doubt(word), bits);
            for index in 0..count as u32 {
                let part = Share { bits: bits >> (32 * index), ..new };
                self.memory.poke(view, start + index, part, invocation);
            }
            olds[lane] = old.with(doubt(result), old.bits);
        }
        if (view.0 as usize) < self.environment.views.len() {
            self.wrote |= mask;
        }
        let word = |index| {
            Value::from_shares(&olds.map(|old| Share { bits: old.bits >> (32 * index) & 0xffff_ffff, ..old }))
        };
        (0..count).map(word).collect()
    }
}
