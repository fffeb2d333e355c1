//! The order in which the methods are tried.

mod agree;
mod bounded;
mod case;
mod cut;
mod fact;
mod gap;
mod induction;
mod invariant;
mod memory;
mod merge;
mod miter;
mod others;
mod query;
mod replay;
mod search;
mod sharing;
mod smtlib;
mod solver;
mod symbolic;
mod term;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use hlslsmith_machine::{Environment, Subject};

use self::bounded::Unwinder;
pub use self::case::{prove, prove_alike, prove_with};
use self::miter::{Floats, Pair};
use self::replay::Replay;
use self::search::{Search, Strength};
use self::solver::Solver;
use self::term::{Stop, now};
use super::{Proof, Settings};

/// A proof whose counterexample is not yet written as a case would have it.
pub type Refinement = Proof<Arc<Environment>>;

/// Terms have tables with an entry for each.
const MOST_INVOCATIONS: u64 = 4096;

/// Keeps the deadline within what the clock can count.
const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);

/// Induction and then unwinding are tried at each strength, with one in so many parts of the time that is left. The
/// second pair holds once an induction has passed every sample, since unwinding would then most likely end as `bounded`.
const SCHEDULE: [(Strength, [u32; 2], Option<[u32; 2]>); 3] = [
    (Strength::NoSolver, [12, 8], None),
    (Strength::Brief, [5, 3], Some([2, 6])),
    (Strength::Full, [4, 1], Some([2, 1])),
];

/// Whether `code` refines `source`, whose interface it must have, in every environment with the sizes of one of these.
pub fn refines(
    source: &impl Subject,
    code: &impl Subject,
    environments: &[Arc<Environment>],
    settings: &Settings,
) -> Refinement {
    if source.interface().resources != code.interface().resources {
        return Proof::Unknown { reason: "the two have different resources".into() };
    }
    // Terms stand for one lane, which says nothing of what the others leave in memory.
    let teamwork = [source.teamwork(), code.teamwork()];
    if teamwork.iter().any(|it| it.shares) {
        let reason = "a proof follows one lane, and the shader has shared memory or barriers";
        return Proof::Unknown { reason: reason.into() };
    }
    let mut groups: Vec<Vec<Arc<Environment>>> = Vec::new();
    for environment in environments {
        match groups.iter_mut().find(|group| group[0].has_sizes_of(environment)) {
            Some(group) => group.push(environment.clone()),
            None => groups.push(vec![environment.clone()]),
        }
    }
    let (interface, end) = (source.interface(), now() + settings.timeout.min(LONGEST));
    let mut weakest: Option<Refinement> = None;
    for (index, trials) in groups.iter().enumerate() {
        let deadline = now() + end.saturating_sub(now()) / (groups.len() - index) as u32;
        let mut prover = Prover { settings, solver: Solver::new(settings.dump.clone()), deadline, trials };
        let (environment, kills) = (&*trials[0], !code.demotes());
        match prover.settle(Pair { source, code, interface, environment, kills, floats: Floats::All }) {
            found @ Proof::Counterexample { .. } => return found,
            proof => weakest = Some(weakest.unwrap_or(Proof::Proved).weaker(proof)),
        }
    }
    weakest.unwrap_or(Proof::Unknown { reason: "no environment gives the sizes".into() })
}

struct Prover<'s> {
    settings: &'s Settings,
    solver: Solver,
    deadline: Duration,
    /// Worth a try before any proof.
    trials: &'s [Arc<Environment>],
}

impl Prover<'_> {
    /// When one in so many `parts` of the time that is left will have passed.
    fn share(&self, parts: u32) -> Duration {
        now() + self.deadline.saturating_sub(now()) / parts
    }

    /// It first compares every result. Only if inexact floats may stand in the way does it settle for the exact ones.
    fn settle(&mut self, pair: Pair<'_>) -> Refinement {
        let (whole, rounds) = self.attempt(&pair, self.settings.test_first);
        if !rounds || !matches!(whole, Proof::Bounded { .. } | Proof::Unknown { .. }) {
            return whole;
        }
        match (whole, self.attempt(&Pair { floats: Floats::Exact, ..pair }, false).0) {
            (whole @ Proof::Bounded { .. }, Proof::Bounded { .. } | Proof::Unknown { .. }) => whole,
            (_, exact) => exact,
        }
    }

    /// Also says whether the source may have a float that is not exact.
    fn attempt(&mut self, pair: &Pair<'_>, test_first: bool) -> (Refinement, bool) {
        let (mut is_defined, end_of_trials) = (false, self.share(4));
        for inputs in self.trials {
            if now() >= end_of_trials || is_defined && !test_first {
                break;
            }
            match pair.trial(inputs) {
                Replay::Differs if test_first => {
                    return (Proof::Counterexample { inputs: inputs.clone() }, false);
                }
                Replay::Differs | Replay::Agrees => is_defined = true,
                Replay::Unjudged => {}
            }
        }
        if pair.environment.invocations(pair.interface.stage) > MOST_INVOCATIONS {
            return (
                Proof::Unknown { reason: format!("a proof takes at most {MOST_INVOCATIONS} threads") },
                false,
            );
        }
        let mut unwinder = Unwinder::new(self.settings.unwind);
        let mut is_promising = false;
        for (strength, usual, hopeful) in SCHEDULE {
            let [induction, unwinding] = hopeful.filter(|_| is_promising).unwrap_or(usual);
            // Induction cannot tell whether the source is ever defined.
            let deadline = self.share(induction);
            if is_defined {
                let mut search = pair.search(strength, deadline, &mut self.solver);
                if let Some(proof) = by_induction(pair, &mut search) {
                    return (proof, false);
                }
                is_promising |= search.is_promising;
            }
            // Time is kept for the attempt on the exact results.
            let deadline =
                self.share(unwinding.max(1 + u32::from(unwinder.rounds && pair.floats == Floats::All)));
            if !unwinder.deepen(pair, strength, deadline, &mut self.solver) {
                break;
            }
        }
        (unwinder.best, unwinder.rounds)
    }
}

impl Refinement {
    /// The verdict of a proof for all inputs and trip counts.
    fn unbounded(left_out: Vec<String>) -> Self {
        if left_out.is_empty() { Self::Proved } else { Self::Partial { left_out } }
    }
}

fn by_induction(pair: &Pair<'_>, search: &mut Search<'_>) -> Option<Refinement> {
    match induction::proves(pair, search) {
        Ok(Some(left_out)) => Some(Proof::unbounded(left_out)),
        Err(stop @ Stop::Dump(_)) => Some(Proof::Unknown { reason: stop.to_string() }),
        Ok(None) | Err(_) => {
            // A model may start a loop in a state that it never has, but its inputs are worth a try.
            let mut leads = search.models.iter().rev().take(8).flat_map(|witness| pair.environments(witness));
            leads
                .find(|inputs| pair.trial(inputs) == Replay::Differs)
                .map(|inputs| Proof::Counterexample { inputs })
        }
    }
}
