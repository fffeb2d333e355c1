//! Races and the order of atomics, in a shader that has barriers, shared memory or atomics.
//!
//! Barriers divide the time of a group into *epochs*. Two invocations' accesses to one word are ordered only if they are
//! in one group and in different epochs. An access learns of a later rival only in [`Hindsight`], so a run that finds
//! one is repeated.

use rustc_hash::FxHashMap;

use crate::memory::NOBODY;
use crate::{Atomic, Barrier, LANES, Launch, View, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Visit {
    Read,
    Write,
    Atomic,
}

/// Two accesses to one word that nothing orders.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub view: View,
    /// The name of the memory, if it is shared and so has no view in the interface.
    pub shared: Option<String>,
    pub address: usize,
    /// In the order in which they ran here, each with its invocation.
    pub accesses: [(Visit, u32); 2],
}

/// A view, and one of its halves of words.
pub(crate) type Spot = (View, u32);

/// Stands for all epochs of the earlier groups.
const EARLIER: u32 = u32::MAX;

/// The accesses that turned out to have a later rival, by spot, kind and epoch. For [`EARLIER`] it holds the invocation
/// that they are all below, and for another epoch the one invocation that has no rival, if any.
#[derive(Default)]
pub(crate) struct Hindsight(FxHashMap<(Spot, Visit, u32), u32>);

/// Whether some atomics leave the same in any order.
#[derive(Clone, Copy, PartialEq)]
enum Blend {
    Empty,
    /// With the number of words, and the operand if it is an exchange.
    Alike(Atomic, usize, u64),
    Mixed,
}

struct History {
    epoch: u32,
    /// By kind: the first invocation ever, and two of this epoch.
    first: [u32; 3],
    recent: [[u32; 2]; 3],
    /// Of the atomics ever, and of those of this epoch.
    blends: [Blend; 2],
    /// Some atomic of this epoch gave a result that is used.
    has_told: bool,
}

/// What an atomic owes to the order of invocations.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contest {
    pub(crate) result: bool,
    pub(crate) word: bool,
}

pub(crate) struct Ledger {
    /// Views from this one up are shared memory.
    first_shared: u32,
    /// Of the shared memory.
    pub(crate) names: Vec<String>,
    /// For resources, and for shared memory, as are the next two.
    histories: [FxHashMap<Spot, History>; 2],
    epochs: [u32; 2],
    /// The lanes with accesses that no fence has followed.
    unfenced: [Wide; 2],
    /// The first invocation of the group, or 0 if groups do not run apart.
    group: u32,
    /// Both halves of a word have histories.
    pub(crate) has_shorts: bool,
    pub(crate) is_code: bool,
    /// In code, whether the source has results that depend on the order.
    may_show_order: bool,
    known: Hindsight,
    pub(crate) learnt: Hindsight,
    pub(crate) conflict: Option<Conflict>,
    pub(crate) has_raced: bool,
    /// Some atomic gave a result that is used.
    has_told_any: bool,
    /// Some value depends on the order of atomics.
    pub(crate) shows_order: bool,
    /// An atomic changed a resource, where any invocation may see that.
    pub(crate) is_public: bool,
    /// One thread saw what another left in a resource, which Vulkan promises only for coherent ones.
    pub(crate) needs_coherence: bool,
}

impl Hindsight {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn has_rival(&self, spot: Spot, visit: Visit, epoch: u32, invocation: u32) -> bool {
        !self.is_empty()
            && (self.0.get(&(spot, visit, epoch)).is_some_and(|&alone| alone != invocation)
                || self.0.get(&(spot, visit, EARLIER)).is_some_and(|&end| invocation < end))
    }
}

impl History {
    /// Another invocation with such an access: in an earlier group, and in this epoch.
    fn rivals(&self, visit: Visit, group: u32, invocation: u32) -> [Option<u32>; 2] {
        let mut recent = self.recent[visit as usize].into_iter();
        [
            Some(self.first[visit as usize]).filter(|&it| it < group),
            recent.find(|&it| it != NOBODY && it != invocation),
        ]
    }
}

impl Ledger {
    pub(crate) fn new(views: usize, has_shorts: bool, launch: Launch<'_>, known: Hindsight) -> Self {
        Self {
            first_shared: views as u32,
            names: Vec::new(),
            histories: Default::default(),
            epochs: [0; 2],
            unfenced: [Wide::NONE; 2],
            group: 0,
            has_shorts,
            is_code: launch.is_code || launch.source.is_some(),
            may_show_order: launch.source.is_some_and(|source| source.shows_order),
            known,
            learnt: Hindsight::default(),
            conflict: None,
            has_raced: false,
            has_told_any: false,
            shows_order: false,
            is_public: false,
            needs_coherence: false,
        }
    }

    pub(crate) fn is_shared(&self, view: View) -> bool {
        view.0 >= self.first_shared
    }

    pub(crate) fn start_group(&mut self, first: u32) {
        self.histories[1].clear();
        self.names.clear();
        (self.group, self.unfenced, self.epochs) =
            (first, [Wide::NONE; 2], self.epochs.map(|epoch| epoch + 1));
    }

    /// A fence before a barrier orders its memory there too.
    pub(crate) fn barrier(&mut self, barrier: Barrier, lanes: Wide) {
        for (class, orders) in [barrier.orders_resources, barrier.orders_shared].into_iter().enumerate() {
            if orders {
                self.unfenced[class] = self.unfenced[class] & !lanes;
            }
            self.epochs[class] += u32::from(barrier.waits && self.unfenced[class] == Wide::NONE);
        }
    }

    fn history(&mut self, spot: Spot) -> &mut History {
        let class = usize::from(self.is_shared(spot.0));
        let (epoch, recent) = (self.epochs[class], [[NOBODY; 2]; 3]);
        let blank = History { epoch, first: [NOBODY; 3], recent, blends: [Blend::Empty; 2], has_told: false };
        let history = self.histories[class].entry(spot).or_insert(blank);
        if history.epoch != epoch {
            (history.epoch, history.recent, history.blends[1], history.has_told) =
                (epoch, recent, Blend::Empty, false);
        }
        history
    }

    fn note(&mut self, (view, half): Spot, accesses: [(Visit, u32); 2], is_fatal: bool) {
        if self.conflict.is_none() || is_fatal && !self.has_raced {
            let shared =
                view.0.checked_sub(self.first_shared).map(|index| self.names[index as usize].clone());
            self.conflict = Some(Conflict { view, shared, address: half as usize / 2, accesses });
        }
        self.has_raced |= is_fatal;
    }

    /// Tells the next run that the accesses of a kind by these `rivals` have one in `invocation`.
    fn learn(&mut self, spot: Spot, visit: Visit, [earlier, recent]: [bool; 2], invocation: u32) {
        let epoch = self.epochs[usize::from(self.is_shared(spot.0))];
        if earlier {
            self.learnt.0.insert((spot, visit, EARLIER), self.group);
        }
        if recent {
            let alone = self.learnt.0.entry((spot, visit, epoch)).or_insert(invocation);
            *alone = if *alone == invocation { invocation } else { NOBODY };
        }
    }

    /// Says whether it is a read by code that has no value. That is no fault unless the value is used, since a
    /// compiler may hoist a load.
    pub(crate) fn visit(&mut self, spot: Spot, visit: Visit, invocation: u32) -> bool {
        let (class, group) = (usize::from(self.is_shared(spot.0)), self.group);
        let history = self.history(spot);
        let kinds = [Visit::Read, Visit::Write, Visit::Atomic];
        let rivals = kinds.map(|other| history.rivals(other, group, invocation));
        let follows = |other: Visit| {
            (other != visit || visit == Visit::Write)
                && ![NOBODY, invocation].contains(&history.first[other as usize])
        };
        let is_handed_on = kinds.into_iter().any(follows);
        let (first, recent) = (&mut history.first[visit as usize], &mut history.recent[visit as usize]);
        *first = if *first == NOBODY { invocation } else { *first };
        if recent[0] != invocation {
            *recent = [invocation, recent[0]];
        }
        self.needs_coherence |= class == 0 && is_handed_on;
        let lane = (invocation - group) as usize;
        if let Some(lanes) = self.unfenced[class].0.get_mut(lane / LANES) {
            *lanes |= u64::from(visit != Visit::Read || !self.is_code) << (lane % LANES);
        }
        let mut is_stale =
            visit == Visit::Read && self.known.has_rival(spot, visit, self.epochs[class], invocation);
        for (other, rivals) in kinds.into_iter().zip(rivals) {
            let Some(rival) = rivals[0].or(rivals[1]).filter(|_| other != visit || visit == Visit::Write)
            else {
                continue;
            };
            let reads = visit == Visit::Read || other == Visit::Read;
            self.note(spot, [(other, rival), (visit, invocation)], !(reads && self.is_code));
            is_stale |= visit == Visit::Read;
            if other == Visit::Read && self.is_code {
                self.learn(spot, other, rivals.map(|it| it.is_some()), invocation);
            }
        }
        is_stale && self.is_code
    }

    /// `operand` has so many `words`. The result matters only if it `is_wanted`.
    pub(crate) fn contest(
        &mut self,
        spot: Spot,
        (atomic, words, operand): (Atomic, usize, u64),
        is_wanted: bool,
        invocation: u32,
    ) -> Contest {
        let (class, group) = (usize::from(self.is_shared(spot.0)), self.group);
        let own = match atomic {
            Atomic::CompareExchange => Blend::Mixed,
            Atomic::Exchange => Blend::Alike(atomic, words, operand),
            _ => Blend::Alike(atomic, words, 0),
        };
        let history = self.history(spot);
        history.blends =
            history.blends.map(|blend| if [Blend::Empty, own].contains(&blend) { own } else { Blend::Mixed });
        let (rivals, blends) = (history.rivals(Visit::Atomic, group, invocation), history.blends);
        let has_told = history.has_told;
        history.has_told |= is_wanted;
        let rival = rivals[0].or(rivals[1]);
        let is_known = self.known.has_rival(spot, Visit::Atomic, self.epochs[class], invocation);
        let contest = Contest {
            result: is_wanted && (rival.is_some() || is_known),
            word: rivals.iter().zip(blends).any(|(rival, blend)| rival.is_some() && blend == Blend::Mixed),
        };
        self.is_public |= class == 0;
        // The source has marked all that depends on the order, and code is free to take another.
        if self.is_code && self.may_show_order {
            return Contest::default();
        }
        let told = [rivals[0].is_some() && self.has_told_any, rivals[1].is_some() && has_told];
        self.learn(spot, Visit::Atomic, told, NOBODY);
        self.has_told_any |= is_wanted;
        self.shows_order |= contest.result || contest.word;
        if let Some(rival) = rival.filter(|_| self.is_code && (contest.result || contest.word)) {
            self.note(spot, [(Visit::Atomic, rival), (Visit::Atomic, invocation)], false);
        }
        contest
    }
}
