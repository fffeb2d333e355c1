//! The failures that wait to be reduced: which finding each is counted for meanwhile, and which goes first.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;

use super::{Entry, Hit, Ledger, Shelf};
use crate::Finding;
use crate::finding::Cause;

/// This many failures that only look like a finding are always reduced, to see whether they are.
const ALWAYS_CONFIRMED: u32 = 3;
/// Further failures that are probably one known bug are only counted.
pub(super) const MOST_ALIKE: usize = 32;
/// So is any failure that looks like a finding, once this many wait.
const MOST_WAITING: usize = 2000;

/// How likely a reduction is to show a new bug. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::run) enum Promise {
    /// It is the first failure with its stage and message.
    Finding,
    /// It lacks something that each known bug needs.
    Novel,
    /// It has all that a known bug needs.
    Resembles,
    /// The same, and others like it have turned out to be that bug.
    Known,
}

/// A failure that one thread is reducing.
pub(in crate::run) struct Taken {
    pub(in crate::run) finding: Finding,
    /// The time of its earlier turns in this run.
    pub(in crate::run) effort: Duration,
}

impl Entry {
    pub(super) fn take(&mut self) -> Option<Taken> {
        Some(Taken { effort: self.effort.take()?, finding: self.finding.clone() })
    }
}

impl Ledger {
    /// The place of the bug that a failure is taken for until it is reduced. One that the user handed in needs more
    /// than a look, or it would hide a new bug.
    pub(super) fn owner(&self, cause: &Cause) -> Option<(usize, Promise)> {
        let candidate = |(place, entry): (usize, &Entry)| {
            let promise = match entry.shelf {
                Shelf::Queue => return None,
                _ if cause.may_be(&entry.cause) && entry.confirmed >= ALWAYS_CONFIRMED => Promise::Known,
                _ if cause.may_be(&entry.cause) => Promise::Resembles,
                Shelf::Findings if cause.looks_like(&entry.cause) => Promise::Novel,
                _ => return None,
            };
            Some((place, promise))
        };
        let likelihood = |&(place, promise): &(usize, Promise)| {
            (promise > Promise::Novel, self.entries[place].finding.own_hits())
        };
        self.entries.iter().enumerate().filter_map(candidate).max_by_key(likelihood)
    }

    /// The place of the bug that a failure is only counted for, since enough like it wait.
    pub(super) fn guess(&self, cause: &Cause) -> Option<usize> {
        let (place, promise) = self.owner(cause)?;
        let is_full =
            promise > Promise::Novel && self.entries[place].finding.waiting_hits >= MOST_ALIKE as u64;
        (is_full || self.waiting() >= MOST_WAITING).then_some(place)
    }

    pub(in crate::run) fn waiting(&self) -> usize {
        self.entries.iter().filter(|entry| entry.shelf == Shelf::Queue).count()
    }

    /// Counts each waiting failure for its owner. One that has lost its owner becomes a finding.
    pub(super) fn reassign(&mut self) -> Result<()> {
        let is_orphan = |ledger: &Self, entry: &Entry| {
            entry.shelf == Shelf::Queue && entry.effort.is_some() && ledger.owner(&entry.cause).is_none()
        };
        while let Some(place) = self.entries.iter().position(|entry| is_orphan(self, entry)) {
            let orphan = self.entries.remove(place);
            self.promote(orphan)?;
        }
        let mut counts = vec![0; self.entries.len()];
        for place in 0..self.entries.len() {
            if self.entries[place].shelf == Shelf::Queue
                && let Some((owner, promise)) = self.owner(&self.entries[place].cause)
            {
                counts[owner] += 1;
                self.entries[place].promise = promise;
            }
        }
        self.entries.iter_mut().zip(counts).for_each(|(entry, count)| entry.set_waiting_hits(count));
        Ok(())
    }

    /// Takes waiting failures for the known bug that they probably are, beyond `kept` for each bug.
    pub(in crate::run) fn write_off(&mut self, kept: usize) -> Result<()> {
        for place in (0..self.entries.len()).rev() {
            let entry = &self.entries[place];
            if entry.shelf == Shelf::Queue
                && entry.effort.is_some()
                && let Some((owner, Promise::Known)) = self.owner(&entry.cause)
                && self.entries[owner].finding.waiting_hits > kept as u64
            {
                let other = self.entries.remove(place).finding;
                let owner = &mut self.entries[owner - usize::from(owner > place)];
                owner.set_waiting_hits(owner.finding.waiting_hits - 1);
                owner.absorb(other, false)?;
            }
        }
        Ok(())
    }

    /// The most promising failure that no thread has, if it has at least that promise.
    pub(in crate::run) fn take(&mut self, least: Promise) -> Option<Taken> {
        let free = self.entries.iter_mut().filter(|entry| entry.effort.is_some() && entry.promise <= least);
        let rank = |entry: &&mut Entry| {
            let Finding { judgement, shader, hits, .. } = &entry.finding;
            (
                entry.promise > Promise::Novel,
                entry.effort,
                entry.promise,
                judgement.verdict,
                Reverse(*hits),
                shader.len(),
            )
        };
        let best = free.min_by_key(rank)?;
        best.take()
    }

    pub(in crate::run) fn has_untried_finding(&self) -> bool {
        self.entries
            .iter()
            .any(|entry| entry.effort == Some(Duration::ZERO) && entry.promise == Promise::Finding)
    }

    /// Keeps failures from being reduced in this run.
    pub(in crate::run) fn set_aside(&mut self, is_unfit: impl Fn(&Finding) -> bool) {
        let unfit =
            self.entries.iter_mut().filter(|entry| entry.effort.is_some() && is_unfit(&entry.finding));
        unfit.for_each(|entry| entry.effort = None);
    }

    pub(in crate::run) fn would_queue(&self, cause: &Cause) -> bool {
        self.owner(cause).is_some()
    }

    /// Removes a failure that was taken and has turned out to be none.
    pub(in crate::run) fn dismiss(&mut self, taken: Finding) -> Result<Hit> {
        self.entries.retain(|entry| entry.shelf == Shelf::Known || entry.finding.dir != taken.dir);
        taken.remove()?;
        self.reassign()?;
        Ok(Entry::new(taken, Shelf::Queue).hit())
    }

    /// Saves a failure: in the queue if it looks like a finding, and else as one.
    pub(in crate::run) fn keep(&mut self, finding: Finding, name: &str) -> Result<Hit> {
        let Some((owner, promise)) = self.owner(&finding.cause()) else {
            return self.add(finding, Shelf::Findings, name).map(|entry| entry.hit());
        };
        self.add(finding, Shelf::Queue, name)?.promise = promise;
        let owner = &mut self.entries[owner];
        owner.set_waiting_hits(owner.finding.waiting_hits + 1);
        Ok(owner.hit())
    }

    /// Saves a failure as a finding, for the caller to reduce.
    pub(in crate::run) fn keep_and_take(&mut self, finding: Finding, name: &str) -> Result<Taken> {
        Ok(self.add(finding, Shelf::Findings, name)?.take().expect("it is not reduced"))
    }
}
