//! The order in which the methods are tried.

mod bounded;
mod cut;
mod induction;
mod invariant;
mod merge;
mod miter;
mod replay;
mod search;
mod smtlib;
mod solver;
mod symbolic;
mod term;

use std::time::Duration;

use hlslsmith_hlsl::typed::Program;
use hlslsmith_ir::Module;

use self::miter::Pair;
use self::replay::Replay;
use self::search::{Dump, Search};
use self::term::{Stop, now};
use super::{Proof, Settings};
use crate::interp;

/// Keeps the deadline within what the clock can count.
const LONGEST: Duration = Duration::from_secs(u32::MAX as u64);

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
    let mut dump = Dump::to(settings.dump.clone());
    // Induction cannot tell whether the source is ever defined.
    let proof = is_defined.then(|| by_induction(&pair, &mut Search::new(start + time / 2, &mut dump)));
    proof.flatten().unwrap_or_else(|| bounded::prove(&pair, settings, start + time, &mut dump))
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
