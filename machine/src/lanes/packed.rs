//! How a [`Word`] is stored.
//!
//! It is an enum packed by hand into two integers, which travel in registers. A Rust enum travels through memory, where
//! each copy waits for the narrower stores before it.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::num::NonZeroU64;
use std::ptr;
use std::rc::Rc;

use super::LANES;
use super::rows::{Aligned, Row};
use super::word::Pair;

/// A word in each of 64 lanes.
#[derive(Debug)]
pub struct Word {
    /// A pair's lanes, or zero for a row.
    lanes: u64,
    /// A pair's two values, or the address from `Rc::into_raw` of a row, whose count includes this word. The
    /// address has [`WIDE`] added if the row has high bits.
    payload: u64,
    row: PhantomData<Rc<Shared>>,
}

/// The low 32 bits of each lane. All that computes on 32 bits sees only those.
#[derive(Debug)]
struct Shared {
    low: Aligned,
    high: Option<Word>,
}

/// Spares words of 32 bits a look at another line of the cache.
const WIDE: u64 = 1;

pub(super) enum Bits<'a> {
    Pair(Pair),
    Each(&'a Row),
}

/// About what the first-level cache holds.
const MOST_SPARE: usize = 128;

thread_local! {
    /// Rows that no word holds. The last one is still in the cache, which an allocator's next block is not.
    static SPARE: RefCell<Vec<Rc<Shared>>> = const { RefCell::new(Vec::new()) };
}

impl From<Pair> for Word {
    #[inline(always)]
    fn from(pair: Pair) -> Self {
        let payload = u64::from(pair.outside) << 32 | u64::from(pair.inside);
        Self { lanes: pair.lanes.get(), payload, row: PhantomData }
    }
}

impl Word {
    /// `fill` must write every lane.
    #[inline(always)]
    pub(super) fn filled(fill: impl FnOnce(&mut Row)) -> Self {
        let mut row = SPARE
            .with_borrow_mut(Vec::pop)
            .unwrap_or_else(|| Rc::new(Shared { low: Aligned([0; LANES]), high: None }));
        fill(&mut Rc::get_mut(&mut row).expect("no word holds it").low.0);
        Self { lanes: 0, payload: Rc::into_raw(row).expose_provenance() as u64, row: PhantomData }
    }

    /// `high` must have no high bits itself.
    pub(super) fn with_high(low: Row, high: Self) -> Self {
        let row = Rc::new(Shared { low: Aligned(low), high: Some(high) });
        Self { lanes: 0, payload: Rc::into_raw(row).expose_provenance() as u64 | WIDE, row: PhantomData }
    }

    #[inline(always)]
    pub(super) fn is_wide(&self) -> bool {
        self.lanes == 0 && self.payload & WIDE != 0
    }

    pub(super) fn high(&self) -> Option<&Self> {
        // SAFETY: this word keeps the row alive, and no one changes a wide one.
        self.address().filter(|_| self.is_wide()).and_then(|address| unsafe { (*address).high.as_ref() })
    }

    #[inline(always)]
    fn address(&self) -> Option<*mut Shared> {
        (self.lanes == 0).then(|| ptr::with_exposed_provenance_mut((self.payload & !WIDE) as usize))
    }

    #[inline(always)]
    pub(super) fn bits(&self) -> Bits<'_> {
        match NonZeroU64::new(self.lanes) {
            Some(lanes) => {
                Bits::Pair(Pair { lanes, inside: self.payload as u32, outside: (self.payload >> 32) as u32 })
            }
            None => {
                // SAFETY: this word keeps the row alive, and only a sole holder changes it.
                Bits::Each(unsafe {
                    &(*ptr::with_exposed_provenance::<Shared>((self.payload & !WIDE) as usize)).low.0
                })
            }
        }
    }

    /// The row, if there is one of 32 bits and no other word holds it.
    #[inline(always)]
    pub(super) fn own_row(&mut self) -> Option<&mut Row> {
        let address = self.address().filter(|_| !self.is_wide())?;
        // SAFETY: the address is from `into_raw`, and the count is left as it is.
        let holders = Rc::strong_count(&ManuallyDrop::new(unsafe { Rc::from_raw(address) }));
        // SAFETY: the only way to the row is through this word, which is borrowed.
        (holders == 1).then(|| unsafe { &mut (*address).low.0 })
    }
}

impl Clone for Word {
    #[inline(always)]
    fn clone(&self) -> Self {
        if let Some(address) = self.address() {
            // SAFETY: the address is from `into_raw`, and this word keeps the row alive.
            unsafe { Rc::increment_strong_count(address) };
        }
        Self { ..*self }
    }
}

impl Drop for Word {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(address) = self.address() {
            // SAFETY: this takes back the word's part of the count, once.
            let row = unsafe { Rc::from_raw(address) };
            if Rc::strong_count(&row) == 1 && !self.is_wide() {
                keep(row);
            }
        }
    }
}

#[inline(never)]
fn keep(row: Rc<Shared>) {
    // While a thread ends there may be no list.
    _ = SPARE.try_with(|spare| {
        let mut spare = spare.borrow_mut();
        if spare.len() < MOST_SPARE {
            spare.push(row);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_changed_or_reused_only_once_no_other_word_holds_it() {
        let mut first = Word::from([1; LANES]);
        let mut copy = first.clone();
        assert!(first.own_row().is_none());
        drop(first);
        let other = Word::from([2; LANES]);
        assert_eq!(copy.own_row(), Some(&mut [1; LANES]));
        drop(copy);
        assert_eq!(SPARE.with_borrow(|spare| spare.last().map(|row| row.low.0[0])), Some(1));
        assert_eq!(other.lane(0), 2);
    }

    /// Words that share and recycle rows, beside plain arrays that get the same steps.
    #[test]
    fn any_steps_give_what_plain_arrays_would() {
        const SLOTS: usize = 5;
        let mut rng = fastrand::Rng::with_seed(1);
        let mut slots: [(Word, [u64; LANES]); SLOTS] = std::array::from_fn(|_| (0.into(), [0; LANES]));
        for _ in 0..if cfg!(miri) { 400 } else { 20_000 } {
            let (source, values) = slots[rng.usize(..SLOTS)].clone();
            let (bits, (word, twin)) = (rng.u64(..), &mut slots[rng.usize(..SLOTS)]);
            match rng.u8(..6) {
                0 => (*word, *twin) = (source, values),
                1 => (*word, *twin) = ((bits as u32).into(), [u64::from(bits as u32); LANES]),
                2 => {
                    *twin = std::array::from_fn(|lane| bits.rotate_left(lane as u32) >> (bits & 32));
                    *word = Word::from_lanes(|lane| twin[lane]);
                }
                3 => {
                    *word = word.binary(crate::ops::Binary::Xor, &source);
                    *twin = std::array::from_fn(|lane| u64::from((twin[lane] ^ values[lane]) as u32));
                }
                _ => {
                    word.assign(bits, &source);
                    (0..LANES)
                        .filter(|lane| bits >> lane & 1 != 0)
                        .for_each(|lane| twin[lane] = values[lane]);
                }
            }
            for (word, twin) in &slots {
                assert_eq!(std::array::from_fn(|lane| word.wide_lane(lane)), *twin);
            }
        }
    }
}
