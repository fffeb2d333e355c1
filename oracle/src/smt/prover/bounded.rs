//! Proofs by unwinding: each loop is run for a number of trips that doubles for as long as there is time.

use std::sync::Arc;
use std::time::Duration;

use hlslsmith_machine::Environment;

use super::Refinement;
use super::gap::left_out;
use super::miter::{Floats, Method, Miter, Pair};
use super::replay::Replay;
use super::search::{Found, Need, Search, Strength};
use super::solver::Solver;
use super::symbolic::Unwinding;
use super::term::{Mask, SampleSet, Stop};
use crate::smt::Proof;

/// Trips that every lane makes, as in a loop with a constant bound, are unwound whatever the depth.
const FREE_TRIPS: u32 = 2048;
/// How many of the samples that show a fault are replayed.
const REPLAYS: usize = 4;
/// How often the solver is asked the same question, each time with more steps.
const MOST_TRIES: u32 = 7;

/// Compiled code that lags further than this may be on another path, for having rounded differently.
const MOST_SPARE_TRIPS: u32 = 64;

/// Why there is no verdict at some depth.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Stop(#[from] Stop),
    #[error("the solver gave up")]
    GaveUp,
    #[error("the difference that was found does not show when both sides are run")]
    Spurious,
    #[error("the source has no defined and exact result on any input")]
    Undefined,
}

/// What one depth shows.
enum Level {
    Verdict(Refinement),
    /// No input ends this soon.
    Vacuous,
    /// The compiled code needs more trips than it got.
    Lagging,
}

/// What unwinding has shown so far.
pub(super) struct Unwinder {
    /// The depth to try next.
    depth: u32,
    /// The compiled code's extra trips.
    spare: u32,
    unwind: Option<u32>,
    pub(super) best: Refinement,
    /// The source may have a float that is not exact.
    pub(super) rounds: bool,
}

impl Unwinder {
    pub(super) fn new(unwind: Option<u32>) -> Self {
        let best = Proof::Unknown {
            reason: "the source has no defined result within the trips that were unwound".into(),
        };
        Self { depth: unwind.map_or(1, |most| most.min(1)), spare: 0, unwind, best, rounds: false }
    }

    /// Goes deeper until there is no time, or the question is too hard. Returns whether more could be shown.
    pub(super) fn deepen(
        &mut self,
        pair: &Pair<'_>,
        strength: Strength,
        deadline: Duration,
        solver: &mut Solver,
    ) -> bool {
        let most = self.unwind.unwrap_or(u32::MAX).min(u32::MAX / 2);
        let free = if self.unwind.is_some() { 0 } else { FREE_TRIPS };
        loop {
            // A loop that tests first reaches its head once more than its body.
            let source = Unwinding { trips: self.depth + 1, spare: 0, free };
            let unwinding = [source, Unwinding { spare: self.spare, free: FREE_TRIPS, ..source }];
            let level = self.level(pair, &mut pair.search(strength, deadline, solver), unwinding);
            // A difference that is no fault may then come from rounding, and no stronger search removes it.
            let may_round_apart = pair.floats == Floats::All && self.rounds;
            match level {
                Ok(Level::Lagging) if may_round_apart && self.spare >= MOST_SPARE_TRIPS => return false,
                Err(Failure::Spurious) if may_round_apart => return false,
                Ok(Level::Lagging) => {
                    self.spare = self.spare.saturating_mul(2).max(2);
                    continue;
                }
                Ok(Level::Vacuous) => {}
                Ok(Level::Verdict(proof @ Proof::Bounded { .. })) => self.best = proof,
                Ok(Level::Verdict(proof)) => {
                    self.best = proof;
                    return false;
                }
                Err(failure) => {
                    let is_final = matches!(failure, Failure::Stop(Stop::Dump(_)));
                    if is_final || matches!(self.best, Proof::Unknown { .. }) {
                        self.best = Proof::Unknown { reason: failure.to_string() };
                    }
                    return !is_final;
                }
            }
            if self.depth == most {
                // A stronger search may yet show that no input runs further.
                return true;
            }
            self.depth = most.min(self.depth * 2);
        }
    }

    fn level(
        &mut self,
        pair: &Pair<'_>,
        search: &mut Search<'_>,
        unwinding: [Unwinding; 2],
    ) -> Result<Level, Failure> {
        let method = |merges| Method { unwinding, cutters: None, merges };
        let mut miter = pair.miter(search, method(false))?;
        self.rounds |= miter.rounds;
        let glances: Vec<_> =
            miter.faults.iter().map(|&(lanes, fault)| search.glance(lanes, fault)).collect();
        if glances.contains(&Found::Unknown) && !glances.iter().any(|found| matches!(found, Found::At(_))) {
            miter = pair.miter(search, method(true))?;
        }
        if let Some(samples) = find_any(search, &miter.faults)? {
            return explain(pair, search, &miter, samples);
        }
        let is_complete = search.find(miter.defined, miter.unfinished, Need::Step) == Found::Nowhere;
        let left_out = left_out(pair, search, &miter);
        // The terms stop at a `discard`, so only a real run shows that some input has a result.
        let witnesses = find_any(search, &[(Mask::ALL, miter.compared)])?.unwrap_or(0);
        let is_defined =
            environments_at(pair, search, witnesses).any(|it| pair.replay(&it) == Replay::Agrees);
        match (is_defined, is_complete) {
            (false, true) => Err(Failure::Undefined),
            (false, false) => Ok(Level::Vacuous),
            (true, true) => Ok(Level::Verdict(Proof::unbounded(left_out))),
            (true, false) => Ok(Level::Verdict(Proof::Bounded { depth: self.depth, left_out })),
        }
    }
}

/// Samples at which one of the `claims` holds within its context, or `None` if there is no such point.
fn find_any(search: &mut Search<'_>, claims: &[(Mask, Mask)]) -> Result<Option<SampleSet>, Failure> {
    let tries = if search.strength == Strength::Full { MOST_TRIES } else { 1 };
    for need in [None].into_iter().chain((0..tries).map(Need::Crux).map(Some)) {
        let mut is_settled = true;
        for &(context, claim) in claims {
            let found = match need {
                Some(need) => search.find(context, claim, need),
                None => search.glance(context, claim),
            };
            search.check()?;
            match found {
                Found::At(samples) => return Ok(Some(samples)),
                Found::Unknown => is_settled = false,
                Found::Nowhere => {}
            }
        }
        if is_settled {
            return Ok(None);
        }
    }
    Err(Failure::GaveUp)
}

/// What the first few `samples` stand for.
fn environments_at(
    pair: &Pair<'_>,
    search: &Search<'_>,
    samples: SampleSet,
) -> impl Iterator<Item = Arc<Environment>> {
    let samples = (0..SampleSet::BITS as usize).filter(move |sample| samples >> sample & 1 != 0);
    samples.take(REPLAYS).flat_map(|sample| pair.environments(&search.terms.witness(sample)))
}

/// Finds out what is behind a fault at these samples.
fn explain(
    pair: &Pair<'_>,
    search: &mut Search<'_>,
    miter: &Miter,
    samples: SampleSet,
) -> Result<Level, Failure> {
    if let Some(inputs) =
        environments_at(pair, search, samples).find(|inputs| pair.replay(inputs) == Replay::Differs)
    {
        return Ok(Level::Verdict(Proof::Counterexample { inputs }));
    }
    if search.terms.samples_in(miter.lagging) & samples != 0 {
        Ok(Level::Lagging)
    } else {
        Err(Failure::Spurious)
    }
}
