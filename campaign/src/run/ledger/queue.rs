//! The failures that wait to be reduced: which finding each is counted for meanwhile, and which goes first.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;

use super::{Entry, Hit, Id, Ledger, Shelf};
use crate::Finding;
use crate::finding::Cause;

/// A failure is tested against the cures of this many bugs.
const MOST_SUSPECTS: usize = 6;
/// At least this many failures that only look like a finding are reduced, to see whether they are.
const ALWAYS_CONFIRMED: u32 = 3;
/// Or this many, if they also yield to its cure.
const CURED_CONFIRMED: u32 = 2;
/// Further failures that are probably one known bug are only counted.
pub(super) const MOST_ALIKE: usize = 32;
/// So is any failure that looks like a finding, once this many wait.
const MOST_WAITING: usize = 2000;

/// How likely a reduction is to show a new bug. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::run) enum Promise {
    /// It is the first failure with its stage and message.
    Finding,
    /// It lacks something that each known bug needs, or outlives that bug's cure.
    Novel,
    /// It has all that a known bug needs, and also a construct that no saved failure of its stage had.
    Unusual,
    /// It has all that a known bug needs.
    Resembles,
    /// The same, and others like it have turned out to be that bug.
    Known,
}

/// A failure that one thread is reducing.
pub(in crate::run) struct Taken {
    pub(in crate::run) id: Id,
    pub(in crate::run) finding: Finding,
    /// The time of its earlier turns in this run.
    pub(in crate::run) effort: Duration,
}

impl Entry {
    fn expect(&mut self, promise: Promise) {
        let is_unusual = self.is_unusual && self.cause.clues.cures.is_empty();
        self.promise = if is_unusual { promise.min(Promise::Unusual) } else { promise };
    }

    pub(super) fn take(&mut self) -> Option<Taken> {
        Some(Taken { id: self.id, effort: self.effort.take()?, finding: self.finding.clone() })
    }
}

impl Ledger {
    /// The place of the bug that a failure is taken for until it is reduced. One that the user handed in needs more
    /// than a look, or it would hide a new bug.
    pub(super) fn owner(&self, cause: &Cause) -> Option<(usize, Promise)> {
        let candidate = |(place, entry): (usize, &Entry)| {
            let is_cured = cause.is_cured_like(&entry.cause);
            let promise = match entry.shelf {
                Shelf::Queue => return None,
                _ if cause.may_be(&entry.cause) => Promise::Resembles,
                // One mistake can break many instructions, each with a message of its own.
                Shelf::Findings if is_cured || cause.looks_like(&entry.cause) => Promise::Novel,
                _ => return None,
            };
            Some(((promise, is_cured, entry.finding.own_hits), place))
        };
        let ((promise, is_cured, _), place) = self.entries.iter().enumerate().filter_map(candidate).max()?;
        let confirmed: u32 = self.family(self.entries[place].head).map(|entry| entry.confirmed).sum();
        // A frequent bug is the likeliest to hide another, so a look alone never settles it for good.
        let hits: u64 = self.family(self.entries[place].head).map(|entry| entry.finding.own_hits).sum();
        let wanted =
            if is_cured { CURED_CONFIRMED } else { ALWAYS_CONFIRMED.max((hits / 2).max(1).ilog2() * 2) };
        let is_sure = promise == Promise::Resembles && confirmed >= wanted;
        Some((place, if is_sure { Promise::Known } else { promise }))
    }

    /// A bug that needs next to nothing resembles every failure of its stage, and would hide those that need something rare.
    pub(super) fn is_unusual(&self, cause: &Cause) -> bool {
        cause.clues.cures.is_empty() && cause.constructs_in_stage().any(|name| !self.saved.contains(&name))
    }

    /// Of the cures of that example, the one that says most: it cures the fewest other bugs, and most of its variants.
    pub(super) fn cure_of(&self, place: usize) -> Option<String> {
        let own = &self.entries[place];
        let rank = |name: &&str| {
            let cured = self
                .entries
                .iter()
                .filter(|entry| entry.shelf != Shelf::Queue && entry.cause.clues.cures.contains_key(*name));
            let (kin, others): (Vec<_>, Vec<_>) = cured.partition(|entry| entry.head == own.head);
            (others.len(), Reverse(kin.len()))
        };
        own.cause
            .clues
            .telling_cures()
            .into_iter()
            .filter(|_| own.finding.reduced)
            .min_by_key(rank)
            .map(Into::into)
    }

    /// The cures of the bugs that a failure may be, the likeliest first.
    pub(in crate::run) fn cures_for(&self, cause: &Cause) -> Vec<String> {
        let is_suspect = |&place: &usize| {
            self.entries[place].shelf != Shelf::Queue && cause.suspects(&self.entries[place].cause)
        };
        let mut places: Vec<usize> = (0..self.entries.len()).filter(is_suspect).collect();
        places.sort_by_key(|&place| {
            let entry = &self.entries[place];
            (!cause.looks_like(&entry.cause), Reverse(entry.finding.own_hits + entry.finding.waiting_hits))
        });
        let mut cures = Vec::new();
        for cure in places.into_iter().filter_map(|place| self.cure_of(place)) {
            if !cures.contains(&cure) {
                cures.push(cure);
            }
            if cures.len() == MOST_SUSPECTS {
                break;
            }
        }
        cures
    }

    /// The place of the bug that a failure is only counted for, since enough like it wait.
    pub(super) fn guess(&self, cause: &Cause) -> Option<usize> {
        let (place, promise) = self.owner(cause)?;
        let is_full = promise > Promise::Novel
            && !self.is_unusual(cause)
            && self.waiting_for(place) >= MOST_ALIKE as u64;
        (is_full || self.waiting() >= MOST_WAITING).then_some(place)
    }

    pub(in crate::run) fn waiting(&self) -> usize {
        self.entries.iter().filter(|entry| entry.shelf == Shelf::Queue).count()
    }

    fn waiting_for(&self, place: usize) -> u64 {
        self.family(self.entries[place].head).map(|entry| entry.finding.waiting_hits).sum()
    }

    /// A waiting failure that has lost its owner, and is to become a finding.
    pub(super) fn orphan(&self) -> Option<Id> {
        let is_orphan = |entry: &&Entry| {
            entry.shelf == Shelf::Queue && entry.effort.is_some() && self.owner(&entry.cause).is_none()
        };
        self.entries.iter().find(is_orphan).map(|entry| entry.id)
    }

    /// Counts each waiting failure for its owner.
    pub(super) fn reassign(&mut self) {
        let mut counts = vec![0; self.entries.len()];
        for place in 0..self.entries.len() {
            if self.entries[place].shelf == Shelf::Queue
                && let Some((owner, promise)) = self.owner(&self.entries[place].cause)
            {
                counts[owner] += 1;
                self.entries[place].expect(promise);
            }
        }
        for (entry, count) in self.entries.iter_mut().zip(counts) {
            entry.dirty |= std::mem::replace(&mut entry.finding.waiting_hits, count) != count;
        }
    }

    /// Takes waiting failures for the known bug that they probably are, beyond `kept` for each bug.
    pub(in crate::run) fn write_off(&mut self, kept: usize) -> Result<()> {
        for place in (0..self.entries.len()).rev() {
            let entry = &self.entries[place];
            if (entry.shelf, entry.promise) == (Shelf::Queue, Promise::Known)
                && entry.effort.is_some()
                && let Some((owner, _)) = self.owner(&entry.cause)
                && (kept == 0 || self.waiting_for(owner) > kept as u64)
            {
                let (id, owner) = (entry.id, &mut self.entries[owner]);
                owner.finding.waiting_hits = owner.finding.waiting_hits.saturating_sub(1);
                let owner = owner.id;
                self.merge(owner, id)?;
            }
        }
        Ok(())
    }

    /// The most promising failure that no thread has, if it has at least that promise.
    pub(in crate::run) fn take(&mut self, least: Promise) -> Option<Taken> {
        let free = self.entries.iter_mut().filter(|entry| entry.effort.is_some() && entry.promise <= least);
        let rank = |entry: &&mut Entry| {
            let Finding { judgement, shader, own_hits, .. } = &entry.finding;
            (
                entry.promise > Promise::Novel,
                entry.effort,
                entry.promise,
                judgement.verdict,
                Reverse(*own_hits),
                shader.len(),
            )
        };
        let best = free.min_by_key(rank)?;
        best.take()
    }

    /// A finding that waits for its reduction, and that has not had the cures of all bugs so far.
    pub(in crate::run) fn take_untreated(&mut self) -> Option<Taken> {
        let reduced = self.entries.iter().filter(|entry| entry.finding.reduced).count();
        let is_due =
            |entry: &&mut Entry| entry.is_own_head() && entry.effort.is_some() && entry.treated_at < reduced;
        let entry = self.entries.iter_mut().find(is_due)?;
        entry.treated_at = reduced;
        entry.take()
    }

    pub(in crate::run) fn has_untried_finding(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.effort == Some(Duration::ZERO) && entry.promise == Promise::Finding)
    }

    /// Keeps failures from being run in this run.
    pub(in crate::run) fn set_aside(&mut self, is_unfit: impl Fn(&Finding) -> bool) {
        let is_due = |entry: &Entry| entry.shelf != Shelf::Known && !entry.finding.consulted;
        for entry in self.entries.iter_mut().filter(|entry| is_due(entry) && is_unfit(&entry.finding)) {
            (entry.effort, entry.is_out) = (None, true);
        }
    }

    pub(in crate::run) fn would_queue(&self, cause: &Cause) -> bool {
        self.owner(cause).is_some()
    }

    /// Removes a failure that was taken and has turned out to be none.
    pub(in crate::run) fn dismiss(&mut self, id: Id) -> Result<()> {
        if self.place(id).is_some() {
            self.take_out(id)?.finding.remove()?;
        }
        self.regroup()
    }

    /// Saves a failure: in the queue if it looks like a finding, and else as one.
    pub(in crate::run) fn keep(&mut self, finding: Finding, name: &str) -> Result<Hit> {
        let Some((owner, promise)) = self.owner(&finding.cause()) else {
            self.add(finding, Shelf::Findings, name)?;
            return Ok(self.hit(self.entries.len() - 1));
        };
        self.add(finding, Shelf::Queue, name)?.expect(promise);
        self.entries[owner].finding.waiting_hits += 1;
        self.entries[owner].dirty = true;
        Ok(Hit { is_guess: promise == Promise::Novel, ..self.hit(owner) })
    }

    /// Saves a failure as a finding, for the caller to reduce.
    pub(in crate::run) fn keep_and_take(&mut self, finding: Finding, name: &str) -> Result<Taken> {
        Ok(self.add(finding, Shelf::Findings, name)?.take().expect("it is not reduced"))
    }

    /// Saves a failure as a finding under its own name, so that it is reduced whatever it looks like. One that is here
    /// already is left out.
    pub(in crate::run) fn keep_apart(&mut self, finding: Finding) -> Result<()> {
        let is_it = |other: &Finding| {
            let is_same = other.original == finding.original || other.files.len() > 1;
            let build = |it: &Finding| (it.target.to_string(), it.target.version.clone());
            finding.files.is_subset(&other.files) && is_same && build(other) == build(&finding)
        };
        if !self.examples().any(is_it) {
            let name = finding.name.clone();
            self.add(finding, Shelf::Findings, &name)?;
        }
        Ok(())
    }

    fn add(&mut self, mut finding: Finding, shelf: Shelf, name: &str) -> Result<&mut Entry> {
        self.house(&mut finding, shelf, name);
        finding.save()?;
        Ok(self.push(finding, shelf))
    }
}
