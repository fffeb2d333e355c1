//! The order in which the methods are tried.

mod agree;
mod bounded;
mod cut;
mod gap;
mod induction;
mod invariant;
mod merge;
mod miter;
mod query;
mod replay;
mod search;
mod smtlib;
mod solver;
mod symbolic;
mod term;
#[cfg(test)]
mod tests;

use std::time::Duration;

use hlslsmith_hlsl::typed::Program;
use hlslsmith_ir::Module;

use self::bounded::Unwinder;
use self::miter::{Floats, Pair};
use self::replay::Replay;
use self::search::{Search, Strength};
use self::solver::Solver;
use self::term::{Stop, now};
use super::{Proof, Settings};
use crate::interface_mismatch;

/// Keeps the deadline within what the clock can count.
const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);

/// Induction and then unwinding are tried at each strength, with one in so many parts of the time that is left.
const SCHEDULE: [(Strength, [u32; 2]); 3] =
    [(Strength::NoSolver, [12, 8]), (Strength::Brief, [5, 3]), (Strength::Full, [4, 1])];

/// Compares a shader with a module that passes the verifier, for all inputs.
///
/// It first compares every result. Only if inexact floats may stand in the way does it settle for the exact ones.
pub fn prove(program: &Program, module: &Module, settings: &Settings) -> Proof {
    let (start, time) = (now(), settings.timeout.min(LONGEST));
    if let Some(reason) = interface_mismatch(program, module, false) {
        return Proof::Unknown { reason };
    }
    let mut prover = Prover { settings, solver: Solver::new(settings.dump.clone()), deadline: start + time };
    let pair = Pair { program, module, zero_init: settings.zero_init, floats: Floats::All };
    let (whole, rounds) = prover.attempt(&pair, settings.test_first);
    if !rounds || !matches!(whole, Proof::Bounded { .. } | Proof::Unknown { .. }) {
        return whole;
    }
    match (whole, prover.attempt(&Pair { floats: Floats::Exact, ..pair }, false).0) {
        (whole @ Proof::Bounded { .. }, Proof::Bounded { .. } | Proof::Unknown { .. }) => whole,
        (_, exact) => exact,
    }
}

struct Prover<'s> {
    settings: &'s Settings,
    solver: Solver,
    deadline: Duration,
}

impl Prover<'_> {
    /// When one in so many `parts` of the time that is left will have passed.
    fn share(&self, parts: u32) -> Duration {
        now() + self.deadline.saturating_sub(now()) / parts
    }

    /// Also says whether the source may have a float that is not exact.
    fn attempt(&mut self, pair: &Pair<'_>, test_first: bool) -> (Proof, bool) {
        let (mut is_defined, end_of_trials) = (false, self.share(4));
        for inputs in pair.trials() {
            if now() >= end_of_trials || is_defined && !test_first {
                break;
            }
            match pair.trial(&inputs) {
                Replay::Differs if test_first => return (Proof::Counterexample { inputs }, false),
                Replay::Differs | Replay::Agrees => is_defined = true,
                Replay::Unjudged => {}
            }
        }
        let mut unwinder = Unwinder::new(self.settings.unwind);
        for (strength, [induction, unwinding]) in SCHEDULE {
            // Induction cannot tell whether the source is ever defined.
            let deadline = self.share(induction);
            if is_defined
                && let Some(proof) =
                    by_induction(pair, &mut Search::new(strength, deadline, &mut self.solver))
            {
                return (proof, false);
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

impl Proof {
    /// The verdict of a proof for all inputs and trip counts.
    fn unbounded(left_out: Vec<String>) -> Self {
        if left_out.is_empty() { Self::Proved } else { Self::Partial { left_out } }
    }
}

fn by_induction(pair: &Pair<'_>, search: &mut Search<'_>) -> Option<Proof> {
    match induction::proves(pair, search) {
        Ok(Some(left_out)) => Some(Proof::unbounded(left_out)),
        Err(stop @ Stop::Dump(_)) => Some(Proof::Unknown { reason: stop.to_string() }),
        Ok(None) | Err(_) => {
            // A model may start a loop in a state that it never has, but its inputs are worth a try.
            let mut leads = search.models.iter().rev().take(8).map(|point| pair.inputs_at(point));
            leads
                .find(|inputs| pair.trial(inputs) == Replay::Differs)
                .map(|inputs| Proof::Counterexample { inputs })
        }
    }
}
