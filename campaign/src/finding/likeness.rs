//! How alike two failures are, by their evidence.
//!
//! A rewrite that cures a failure by taking a construct away shows that the bug needs that construct. So two failures
//! that lose the same construct to the same cure are likely one bug, whatever else their shaders have and whatever
//! instruction breaks. Where no cure speaks, the messages and the shaders must.

use hlslsmith_check::Verdict;

use super::construct::{self, Constructs};
use super::{Cause, Clues};

/// Two shaders are alike if they share this many hundredths of what they need.
const ALIKE: u32 = 50;
const NEARLY_SAME: u32 = 75;
/// Added to that share, so that better evidence decides between heads.
const BY_MESSAGE: u32 = 100;
const BY_CURE: u32 = 200;
const BY_LIST: u32 = 400;

impl Cause {
    /// `None` unless the two are taken for one bug.
    pub(crate) fn likeness(&self, other: &Self) -> Option<u32> {
        if !self.reduced || !other.reduced {
            let is_alike = self.says_it_is(other) || self.flaky && other.flaky && self.looks_like(other);
            // A large shader has much that a cure changes, so this is too little for a wrong result.
            let is_cured = !self.reduced && self.message.is_some() && self.is_cured_like(other);
            return if is_cured { Some(BY_CURE) } else { is_alike.then_some(0) };
        }
        if self.culprit != other.culprit || self.stage != other.stage && (self.is_exact || other.is_exact) {
            return None;
        }
        let (ours, theirs) = (&self.clues, &other.clues);
        let shared = share(&ours.needs, &theirs.needs);
        if let (Some(our_name), Some(their_name)) = (&self.listed, &other.listed) {
            return (our_name == their_name).then_some(BY_LIST + shared);
        }
        if ours.is_refuted_by(theirs) || theirs.is_refuted_by(ours) {
            return None;
        }
        let bonus = match [self, other].map(|cause| cause.verdict == Verdict::WrongResult) {
            [true, true] => self.as_wrong_results(other, shared),
            [false, false] => self.as_failures_to_compile(other, shared),
            // A mistake that a validator catches in one shader may pass in the next.
            _ => (ours.has_focus_of(theirs)
                && shared >= ALIKE
                && !self.needs_more_than(other)
                && !other.needs_more_than(self))
            .then_some(0),
        };
        bonus.map(|bonus| bonus + shared)
    }

    /// As [`likeness`](Self::likeness), for a listed bug. A reader will not file what is said to be listed, so this
    /// asks for more: most of what the listed shader needs, and nearly the same shader if nothing else speaks.
    pub(crate) fn likeness_to_listed(&self, listed: &Self) -> Option<u32> {
        let has = |name: &String| self.clues.needs.contains(name) || self.core.contains(name);
        let least = if self.clues.has_focus_of(&listed.clues) { ALIKE } else { ALIKE + 1 };
        let has_needs = self.verdict != Verdict::WrongResult
            || listed.core.iter().all(|name| construct::names_use(name) || has(name))
                && share(&self.telling, &listed.telling) >= least;
        self.likeness(listed).filter(|&likeness| has_needs && likeness >= NEARLY_SAME)
    }

    /// A cure shows that this needs something that the other lacks.
    fn needs_more_than(&self, other: &Self) -> bool {
        let is_extra =
            |lost: &Constructs| !lost.is_disjoint(&self.telling) && lost.is_disjoint(&other.clues.needs);
        self.clues.cures.iter().any(|(name, lost)| is_extra(lost) && !other.clues.cures.contains_key(name))
    }

    fn as_wrong_results(&self, other: &Self, shared: u32) -> Option<u32> {
        let (ours, theirs) = (&self.clues, &other.clues);
        if self.needs_more_than(other) || other.needs_more_than(self) {
            return None;
        }
        let (our_own, their_own) = (&self.telling, &other.telling);
        let is_within = our_own.is_subset(their_own) || their_own.is_subset(our_own);
        // A cure that takes nothing away only respells, so the spelling is what the bug needs.
        let is_respelled = ours.key_cure().is_some()
            && ours.key_cure() == theirs.key_cure()
            && self.core.iter().chain(&other.core).all(|name| construct::names_use(name));
        let is_near = is_within || shared >= ALIKE;
        if ours.shares_cure_with(theirs) && is_near || is_respelled && (is_near || !self.sees_source) {
            return Some(BY_CURE);
        }
        let is_alike = match (our_own.is_empty(), their_own.is_empty()) {
            (true, true) => ours.needs.contains("loop") == theirs.needs.contains("loop"),
            (false, false) if self.sees_source => share(our_own, their_own) >= ALIKE,
            // A later stage sees only what the source became, and many sources become the same.
            (false, false) => {
                let has_control = |it: &Constructs| it.iter().any(|name| construct::is_control(name));
                !our_own.is_disjoint(their_own) && has_control(our_own) == has_control(their_own)
            }
            _ => !self.sees_source && shared >= ALIKE,
        };
        (is_alike && self.stage == other.stage).then_some(0)
    }

    /// One mistake breaks each instruction that uses its result in another way, so the uses are not held against two.
    fn as_failures_to_compile(&self, other: &Self, shared: u32) -> Option<u32> {
        let (ours, theirs) = (&self.clues, &other.clues);
        let has_message = self.message.is_some() && self.message == other.message;
        let is_refusal = [self, other].map(|cause| cause.verdict == Verdict::Rejected);
        // The cure of the other may just not fit where this has the construct.
        let holds =
            |own: &Self, other: &Self| !other.core.is_empty() && other.core.is_subset(&own.clues.needs);
        match [ours, theirs].map(|clues| clues.key_cure().is_some()) {
            _ if is_refusal.contains(&true) => {
                (has_message && self.verdict == other.verdict).then_some(BY_MESSAGE)
            }
            [true, true] if ours.has_focus_of(theirs) => Some(BY_CURE),
            [true, true] => {
                // One pass seldom breaks one rule in two ways.
                let is_one_pass = self.is_exact && other.is_exact && !self.sees_source;
                (has_message && (is_one_pass || ours.shares_cure_with(theirs) || shared >= ALIKE))
                    .then_some(BY_MESSAGE)
            }
            _ if has_message => Some(BY_MESSAGE),
            [false, true] if holds(self, other) => Some(0),
            [true, false] if holds(other, self) => Some(0),
            [false, false] => {
                let is_blank = ours.needs.is_empty() && self.message != other.message;
                (self.verdict == other.verdict && shared >= ALIKE && !is_blank).then_some(0)
            }
            _ => None,
        }
    }
}

impl Clues {
    /// The other still fails without something that this needs.
    fn is_refuted_by(&self, other: &Self) -> bool {
        let is_shown = |name: &&str| {
            self.cures[*name].iter().any(|lost| construct::is_telling(lost) && !other.needs.contains(lost))
        };
        self.telling_cures().iter().filter(|name| other.misses.contains(**name)).any(is_shown)
    }

    fn shares_cure_with(&self, other: &Self) -> bool {
        let is_shared =
            |name: &str| other.cures.get(name).is_some_and(|lost| !lost.is_disjoint(&self.cures[name]));
        self.telling_cures().into_iter().any(is_shared) || !self.vital.is_disjoint(&other.vital)
    }

    /// The same cure is the most specific of both, and takes the same away.
    fn has_focus_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.focus(), other.focus());
        let subjects = |focus: &Constructs| -> Constructs {
            focus.iter().filter(|it| construct::names_subject(it)).cloned().collect()
        };
        let [our_subjects, their_subjects] = [&ours, &theirs].map(subjects);
        let is_apart = !our_subjects.is_empty()
            && !their_subjects.is_empty()
            && our_subjects.is_disjoint(&their_subjects);
        let overlaps = ours.is_empty() || theirs.is_empty() || !ours.is_disjoint(&theirs);
        self.key_cure().is_some() && self.key_cure() == other.key_cure() && overlaps && !is_apart
    }
}

/// The hundredths of their weight that two sets have in common.
fn share(ours: &Constructs, theirs: &Constructs) -> u32 {
    (100 * construct::total(ours.intersection(theirs)))
        .checked_div(construct::total(ours.union(theirs)))
        .unwrap_or(100)
}
