//! Proofs by unwinding: each loop is run for a number of trips that doubles for as long as there is time.

use std::time::Duration;

use super::miter::{Method, Miter, Pair};
use super::replay::Replay;
use super::search::{Dump, Effort, Found, Search};
use super::symbolic::Unwinding;
use super::term::{Mask, SampleSet, Stop};
use crate::smt::{Proof, Settings};

/// Trips that every lane makes, as in a loop with a constant bound, are unwound whatever the depth.
const FREE_TRIPS: u32 = 2048;
/// How many of the samples that show a fault are replayed.
const REPLAYS: usize = 4;

/// Why there is no verdict at some depth.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Stop(#[from] Stop),
    #[error("the solver gave up")]
    GaveUp,
    #[error("a thread may touch another's element of the buffer")]
    Strayed,
    #[error("the solver's counterexample does not replay")]
    Spurious,
    #[error("the source has no defined and exact result on any input")]
    Undefined,
}

/// What one depth shows.
enum Level {
    Verdict(Proof),
    /// No input ends this soon.
    Vacuous,
    /// The compiled code needs more trips than it got.
    Lagging,
}

pub(super) fn prove(pair: &Pair<'_>, settings: &Settings, deadline: Duration, dump: &mut Dump) -> Proof {
    let most = settings.unwind.unwrap_or(u32::MAX / 2).min(u32::MAX / 2);
    let free = if settings.unwind.is_some() { 0 } else { FREE_TRIPS };
    let mut best = Proof::Unknown { reason: format!("the source ends within {most} trips on no input") };
    let (mut depth, mut spare) = (most.min(1), 0);
    loop {
        // A loop that tests first reaches its head once more than its body.
        let source = Unwinding { trips: depth + 1, spare: 0, free };
        let unwinding = [source, Unwinding { spare, free: FREE_TRIPS, ..source }];
        match (level(pair, &mut Search::new(deadline, dump), unwinding, depth), &best) {
            (Ok(Level::Lagging), _) => {
                spare = spare.saturating_mul(2).max(2);
                continue;
            }
            (Ok(Level::Vacuous), _) => {}
            (Ok(Level::Verdict(proof @ Proof::Bounded { .. })), _) => best = proof,
            (Ok(Level::Verdict(proof)), _) => return proof,
            (Err(failure @ Failure::Stop(Stop::Dump(_))), _) | (Err(failure), Proof::Unknown { .. }) => {
                return Proof::Unknown { reason: failure.to_string() };
            }
            (Err(_), _) => return best,
        }
        if depth == most {
            return best;
        }
        depth = most.min(depth * 2);
    }
}

fn level(
    pair: &Pair<'_>,
    search: &mut Search<'_>,
    unwinding: [Unwinding; 2],
    depth: u32,
) -> Result<Level, Failure> {
    let method = |merges| Method { unwinding, cutters: None, merges };
    let mut miter = pair.miter(search, method(false))?;
    let glances: Vec<_> = miter.faults.iter().map(|&fault| search.glance(miter.judged, fault)).collect();
    if glances.contains(&Found::Unknown) && !glances.iter().any(|found| matches!(found, Found::At(_))) {
        miter = pair.miter(search, method(true))?;
    }
    if let Some(samples) = find_any(search, miter.judged, &miter.faults)? {
        return explain(pair, search, &miter, samples);
    }
    if find_any(search, Mask::ALL, &[miter.strayed])?.is_some() {
        return Err(Failure::Strayed);
    }
    let is_complete = search.find(miter.defined, miter.unfinished, Effort::STEP) == Found::Nowhere;
    // The terms stop at a `discard`, so only a real run shows that some input has a result.
    let witnesses = find_any(search, Mask::ALL, &[miter.compared])?.unwrap_or(0);
    let is_defined = inputs_at(pair, search, witnesses).any(|inputs| pair.replay(&inputs) == Replay::Agrees);
    match (is_defined, is_complete) {
        (false, true) => Err(Failure::Undefined),
        (false, false) => Ok(Level::Vacuous),
        (true, true) => Ok(Level::Verdict(Proof::Proved)),
        (true, false) => Ok(Level::Verdict(Proof::Bounded { depth })),
    }
}

/// Samples within `context` at which one of the `claims` holds, or `None` if there is no such point.
fn find_any(search: &mut Search<'_>, context: Mask, claims: &[Mask]) -> Result<Option<SampleSet>, Failure> {
    for effort in [None].into_iter().chain(Effort::rising().map(Some)) {
        let mut is_settled = true;
        for &claim in claims {
            let found = match effort {
                Some(effort) => search.find(context, claim, effort),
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

/// The input sets of the first few `samples`.
fn inputs_at(pair: &Pair<'_>, search: &Search<'_>, samples: SampleSet) -> impl Iterator<Item = Vec<u32>> {
    let samples = (0..SampleSet::BITS as usize).filter(move |sample| samples >> sample & 1 != 0);
    samples.take(REPLAYS).map(|sample| search.terms.inputs_at(sample, pair.words()))
}

/// Finds out what is behind a fault at these samples.
fn explain(
    pair: &Pair<'_>,
    search: &mut Search<'_>,
    miter: &Miter,
    samples: SampleSet,
) -> Result<Level, Failure> {
    if let Some(inputs) =
        inputs_at(pair, search, samples).find(|inputs| pair.replay(inputs) == Replay::Differs)
    {
        return Ok(Level::Verdict(Proof::Counterexample { inputs }));
    }
    if search.terms.samples_in(miter.strayed) != 0 {
        Err(Failure::Strayed)
    } else if search.terms.samples_in(miter.lagging) & samples != 0 {
        Ok(Level::Lagging)
    } else {
        Err(Failure::Spurious)
    }
}
