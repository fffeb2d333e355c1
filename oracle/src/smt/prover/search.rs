//! Finds out whether a condition can hold, by the cheapest means that settles it.
//!
//! First come the masks themselves, then the samples, then trying every value of a few small terms, and last
//! queries of rising detail. A model counts only once the terms, evaluated at it, satisfy the condition.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::query::{self, Detail, Exact, Scope};
use super::solver::{Reply, Solver};
use super::term::{Budget, Mask, SampleSet, Stop, Term, Terms, Witness, now};

/// How much an attempt at a proof leans on the solver. Building terms is so much cheaper than solving that
/// every method is tried at one strength before any is tried at the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    NoSolver,
    Brief,
    Full,
}

/// What hangs on a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    /// Nothing that is worth a query.
    Idle,
    /// Most likely nothing.
    Hunch,
    /// A guess that the proof might do without.
    Guess,
    /// A step that one way of proving needs.
    Step,
    /// There is no way round it, and it has been asked this many times before.
    Crux(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Found {
    Nowhere,
    At(SampleSet),
    Unknown,
}

pub(super) struct Search<'s> {
    pub(super) terms: Terms,
    pub(super) strength: Strength,
    /// Every model that turned out to be real.
    pub(super) models: Vec<Witness>,
    /// Terms that were shown equal within a mask.
    pub(super) agreements: FxHashSet<(Term, Term, Mask)>,
    /// No sample contradicted some induction.
    pub(super) is_promising: bool,
    /// The conditions asked about before. `None` if they hold nowhere, or else the need that did not show it.
    asked: FxHashMap<Mask, Option<Need>>,
    /// How much more time may go to guesses that come to nothing. The steps that count need the rest.
    patience: Duration,
    solver: &'s mut Solver,
}

impl<'s> Search<'s> {
    pub(super) fn new(
        strength: Strength,
        deadline: Duration,
        lane_bits: u32,
        solver: &'s mut Solver,
    ) -> Self {
        let terms = Terms::new(Budget::until(deadline), lane_bits);
        Self {
            terms,
            strength,
            models: Vec::new(),
            agreements: FxHashSet::default(),
            is_promising: false,
            asked: FxHashMap::default(),
            patience: deadline.saturating_sub(now()) / 4,
            solver,
        }
    }

    /// Fails if the terms built so far cannot be trusted.
    pub(super) fn check(&mut self) -> Result<(), Stop> {
        self.terms.masks.budget.check()
    }

    /// Looks for a point of `context` where `claim` holds, among the samples alone.
    pub(super) fn glance(&mut self, context: Mask, claim: Mask) -> Found {
        let both = self.terms.masks.and(context, claim);
        match self.terms.samples_in(both) {
            0 if both == Mask::NONE || self.asked.get(&both) == Some(&None) => Found::Nowhere,
            0 => Found::Unknown,
            samples => Found::At(samples),
        }
    }

    pub(super) fn find(&mut self, context: Mask, claim: Mask, need: Need) -> Found {
        let (found, both) = (self.glance(context, claim), self.terms.masks.and(context, claim));
        if found != Found::Unknown || self.asked.get(&both).is_some_and(|&before| before >= Some(need)) {
            return found;
        }
        let is_refuted = self.terms.refutes(claim) || both != claim && self.terms.refutes(both);
        let start = now();
        let found = if is_refuted { Found::Nowhere } else { self.ask(context, claim, need) };
        if need <= Need::Guess && found != Found::Nowhere {
            self.patience = self.patience.saturating_sub(now() - start);
        }
        self.asked.insert(both, (found != Found::Nowhere).then_some(need));
        found
    }

    fn ask(&mut self, context: Mask, claim: Mask, need: Need) -> Found {
        let steps = match (self.strength, need) {
            (Strength::NoSolver, _) | (_, Need::Idle) | (Strength::Brief, Need::Hunch) => {
                return Found::Unknown;
            }
            (_, Need::Hunch | Need::Guess) if self.patience.is_zero() => return Found::Unknown,
            (Strength::Brief, Need::Guess) | (Strength::Full, Need::Hunch) => 40_000,
            (Strength::Brief, _) => 200_000,
            (Strength::Full, Need::Guess) => 400_000,
            (Strength::Full, Need::Step) => 1_000_000,
            (Strength::Full, Need::Crux(before)) => 1_000_000u32.saturating_mul(4u32.saturating_pow(before)),
        };
        let scopes = [Scope::Claim, Scope::Near, Scope::Whole].into_iter();
        let details = scopes.flat_map(|scope| {
            [Exact::Nothing, Exact::Integers, Exact::All].map(|exact| Detail { scope, exact })
        });
        let is_wanted = |detail: &Detail| match need {
            Need::Idle | Need::Hunch => detail.exact == Exact::Nothing && detail.scope != Scope::Whole,
            Need::Guess => detail.exact == Exact::Nothing || detail.scope != Scope::Whole,
            Need::Step | Need::Crux(_) => true,
        };
        let end = if need <= Need::Guess { now() + self.patience / 3 } else { Duration::MAX };
        for detail in details.filter(is_wanted) {
            if self.check().is_err() || now() >= end {
                break;
            }
            let query = query::write(&self.terms, context, claim, detail);
            let budget = &mut self.terms.masks.budget;
            match self.solver.solve(&query, steps, budget.deadline.min(end).saturating_sub(now())) {
                Ok(Reply::Unsatisfiable) => return Found::Nowhere,
                Ok(Reply::Model(values)) if query.is_whole => {
                    let point: Vec<_> = query.unknowns.iter().map(|(term, _)| *term).zip(values).collect();
                    let sample = self.terms.add_sample(&point);
                    if let found @ Found::At(_) = self.glance(context, claim) {
                        self.models.push(self.terms.witness(sample));
                        return found;
                    }
                }
                Ok(Reply::Model(_) | Reply::GaveUp) => {}
                Err(error) => budget.stop(Stop::Dump(error.to_string())),
            }
        }
        Found::Unknown
    }
}
