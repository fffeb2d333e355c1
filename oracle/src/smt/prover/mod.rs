//! The order in which the methods are tried.

mod agree;
mod bounded;
mod cut;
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
use self::miter::Pair;
use self::replay::Replay;
use self::search::{Search, Strength};
use self::solver::Solver;
use self::term::{Stop, now};
use super::{Proof, Settings};
use crate::interp;

/// Keeps the deadline within what the clock can count.
const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);

/// Induction and then unwinding are tried at each strength, with one in so many parts of the time that is left.
const SCHEDULE: [(Strength, [u32; 2]); 3] =
    [(Strength::NoSolver, [12, 8]), (Strength::Brief, [5, 3]), (Strength::Full, [4, 1])];

/// Compares a shader with a module that passes the verifier, for all inputs.
pub fn prove(program: &Program, module: &Module, settings: &Settings) -> Proof {
    let (start, time) = (now(), settings.timeout.min(LONGEST));
    let pair = Pair { program, module, zero_init: settings.zero_init };
    let mut is_defined = false;
    for inputs in pair.trials() {
        if now() - start >= time / 4 || is_defined && !settings.test_first {
            break;
        }
        match pair.trial(&inputs) {
            Replay::Differs if settings.test_first => return Proof::Counterexample { inputs },
            Replay::Differs | Replay::Agrees => is_defined = true,
            Replay::Unjudged => {}
        }
    }
    if program.entry.stage != interp::source_stage(module.stage) {
        return Proof::Unknown { reason: "the compiled code has another stage or number of threads".into() };
    }
    let (mut solver, mut unwinder) = (Solver::new(settings.dump.clone()), Unwinder::new(settings.unwind));
    for (strength, [induction, unwinding]) in SCHEDULE {
        let share = |parts: u32| now() + (start + time).saturating_sub(now()) / parts;
        // Induction cannot tell whether the source is ever defined.
        if is_defined
            && let Some(proof) =
                by_induction(&pair, &mut Search::new(strength, share(induction), &mut solver))
        {
            return proof;
        }
        if !unwinder.deepen(&pair, strength, share(unwinding), &mut solver) {
            break;
        }
    }
    unwinder.best
}

fn by_induction(pair: &Pair<'_>, search: &mut Search<'_>) -> Option<Proof> {
    match induction::proves(pair, search) {
        Ok(true) => Some(Proof::Proved),
        Err(stop @ Stop::Dump(_)) => Some(Proof::Unknown { reason: stop.to_string() }),
        Ok(false) | Err(_) => {
            // A model may start a loop in a state that it never has, but its inputs are worth a try.
            let mut leads = search.models.iter().rev().take(8).map(|point| pair.inputs_at(point));
            leads
                .find(|inputs| pair.trial(inputs) == Replay::Differs)
                .map(|inputs| Proof::Counterexample { inputs })
        }
    }
}
