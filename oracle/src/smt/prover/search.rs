//! Finds out whether a condition can hold, by the cheapest means that settles it.
//!
//! First come the masks themselves, then the samples, then queries of rising detail. A model counts only once
//! the terms, evaluated at it, satisfy the condition.

use std::path::PathBuf;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::smtlib::{self, Detail, Query};
use super::solver::{self, Reply};
use super::term::{Budget, Mask, Point, SampleSet, Stop, Terms, now};

const DETAILS: [Detail; 4] = [
    Detail { near: true, exact: false },
    Detail { near: true, exact: true },
    Detail { near: false, exact: false },
    Detail { near: false, exact: true },
];

/// How much work the solver may put into one query, in its own units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Effort(u32);

impl Effort {
    /// For a guess that the proof can do without.
    pub(super) const GUESS: Self = Self(150_000);
    /// For a step that one way of proving needs.
    pub(super) const STEP: Self = Self(2_000_000);

    /// Rising efforts, for a question with no way round it.
    pub(super) fn rising() -> impl Iterator<Item = Self> {
        std::iter::successors(Some(Self::STEP), |effort| effort.0.checked_mul(8).map(Self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Found {
    Nowhere,
    At(SampleSet),
    Unknown,
}

/// Numbers the queries of one proof, and writes them to a folder if asked.
pub(super) struct Dump {
    folder: Option<PathBuf>,
    queries: u32,
}

impl Dump {
    pub(super) fn to(folder: Option<PathBuf>) -> Self {
        Self { folder, queries: 0 }
    }

    fn write(&mut self, query: &Query) -> std::io::Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        self.queries += 1;
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join(format!("query-{:04}.smt2", self.queries)), &query.text)
    }
}

pub(super) struct Search<'d> {
    pub(super) terms: Terms,
    /// Every model that turned out to be real.
    pub(super) models: Vec<Point>,
    /// The conditions asked about before. `None` if they hold nowhere, or else the effort that did not show it.
    asked: FxHashMap<Mask, Option<Effort>>,
    dump: &'d mut Dump,
}

impl<'d> Search<'d> {
    pub(super) fn new(deadline: Duration, dump: &'d mut Dump) -> Self {
        Self {
            terms: Terms::new(Budget::until(deadline)),
            models: Vec::new(),
            asked: FxHashMap::default(),
            dump,
        }
    }

    /// Fails if the terms built so far cannot be trusted.
    pub(super) fn check(&mut self) -> Result<(), Stop> {
        self.terms.masks.budget.check()
    }

    /// Looks for a point of `context` where `claim` holds, without the solver.
    pub(super) fn glance(&mut self, context: Mask, claim: Mask) -> Found {
        let both = self.terms.masks.and(context, claim);
        match self.terms.samples_in(both) {
            0 if both == Mask::NONE || self.asked.get(&both) == Some(&None) => Found::Nowhere,
            0 => Found::Unknown,
            samples => Found::At(samples),
        }
    }

    pub(super) fn find(&mut self, context: Mask, claim: Mask, effort: Effort) -> Found {
        let (found, both) = (self.glance(context, claim), self.terms.masks.and(context, claim));
        if found != Found::Unknown || self.asked.get(&both).is_some_and(|&spent| spent >= Some(effort)) {
            return found;
        }
        let found = self.ask(context, claim, effort);
        self.asked.insert(both, (found != Found::Nowhere).then_some(effort));
        found
    }

    fn ask(&mut self, context: Mask, claim: Mask, effort: Effort) -> Found {
        let mut texts: Vec<String> = Vec::new();
        for detail in DETAILS {
            if self.check().is_err() {
                break;
            }
            let query = smtlib::query(&self.terms, context, claim, detail);
            if texts.contains(&query.text) {
                continue;
            }
            match self.solve(&query, effort) {
                Reply::Unsatisfiable => return Found::Nowhere,
                Reply::Model(point) if query.is_whole => {
                    self.terms.add_sample(&point);
                    if let found @ Found::At(_) = self.glance(context, claim) {
                        self.models.push(point);
                        return found;
                    }
                }
                Reply::Model(_) | Reply::GaveUp => {}
            }
            texts.push(query.text);
        }
        Found::Unknown
    }

    fn solve(&mut self, query: &Query, effort: Effort) -> Reply {
        let budget = &mut self.terms.masks.budget;
        if let Err(error) = self.dump.write(query) {
            budget.stop(Stop::Dump(error.to_string()));
        }
        solver::solve(query, effort.0, budget.deadline.saturating_sub(now()))
    }
}
