//! A proof about a shader's text and a module: the input sets that it starts from, and the one that it may end in.

use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Inputs, Signature};
use hlslsmith_ir::Module;
use hlslsmith_machine::{Environment, Subject};
use hlslsmith_reference::{self as reference, Source};

use super::refines;
use super::replay::TRIAL_FUEL;
use super::term::edgy_word;
use crate::smt::{Proof, Settings};
use crate::{Linked, interface_mismatch};

const RANDOM_TRIALS: usize = 20;

/// Compares a shader with a module that passes the verifier, with everything at its usual size.
pub fn prove(program: &Program, module: &Module, settings: &Settings) -> Proof {
    prove_with(program, module, &[], settings)
}

/// As [`prove`], at the sizes of each of these input sets.
pub fn prove_with(program: &Program, module: &Module, sets: &[Inputs], settings: &Settings) -> Proof {
    let linked = match Linked::new(module, &program.interface) {
        Ok(linked) => linked,
        Err(error) => return Proof::Unknown { reason: error.to_string() },
    };
    if let Some(reason) = interface_mismatch(&linked, false) {
        return Proof::Unknown { reason };
    }
    let source = Source {
        program,
        settings: reference::Settings { zero_init: settings.zero_init, ..Default::default() },
    };
    prove_on(&source, program.signature(), &linked, sets, settings)
}

/// As [`prove_with`], with the first module in the place of the source.
pub fn prove_alike([first, second]: &[Linked<'_>; 2], sets: &[Inputs], settings: &Settings) -> Proof {
    prove_on(first, first.interface.into(), second, sets, settings)
}

fn prove_on(
    source: &impl Subject,
    signature: Signature<'_>,
    linked: &Linked<'_>,
    sets: &[Inputs],
    settings: &Settings,
) -> Proof {
    let (own, declared) =
        (signature.interface.constants().len(), linked.module.interface().constants().len());
    let words = if own == 0 { 0 } else { own.max(declared.min(own.next_multiple_of(4))) };
    let sets = trials(signature, sets, words);
    let environments: Vec<_> = match sets.iter().map(|set| signature.environment(set)).collect() {
        Ok(environments) => environments,
        Err(error) => return Proof::Unknown { reason: error.to_string() },
    };
    match refines(source, linked, &environments, settings) {
        Proof::Counterexample { inputs: found } => {
            let known = environments.iter().position(|environment| *environment == found);
            Proof::Counterexample {
                inputs: known.map_or_else(|| written(signature, &found, words), |it| sets[it].clone()),
            }
        }
        Proof::Proved => Proof::Proved,
        Proof::Partial { left_out } => Proof::Partial { left_out },
        Proof::Bounded { depth, left_out } => Proof::Bounded { depth, left_out },
        Proof::Unknown { reason } => Proof::Unknown { reason },
    }
}

/// The input sets that are worth a try before any proof. They have so many `words` of constants, and no new sizes.
fn trials(signature: Signature<'_>, given: &[Inputs], words: usize) -> Vec<Inputs> {
    let first = Inputs { fill: None, ..given.first().cloned().unwrap_or_default() };
    let (mut sets, mut random) = (signature.default_inputs(&first), fastrand::Rng::with_seed(0));
    if words > 0 {
        let set = |constants| Inputs { constants, ..first.clone() };
        sets.extend((0..RANDOM_TRIALS).map(|_| set((0..words).map(|_| edgy_word(&mut random)).collect())));
        // A loop that a uniform bounds then runs far deeper than it can be unwound, and still ends.
        sets.push(set(vec![TRIAL_FUEL as u32 * 3 / 4; words]));
    }
    sets.extend_from_slice(given);
    sets
}

/// An input set for `environment`, which states only what the fill would not give.
fn written(signature: Signature<'_>, environment: &Environment, words: usize) -> Inputs {
    let mut inputs = signature.spell_out(environment);
    if let Ok(plain) = signature.environment(&Inputs { groups: inputs.groups, ..Inputs::default() }) {
        let filled = signature.spell_out(&plain).contents;
        inputs.contents.retain(|given| !filled.contains(given));
    }
    inputs.constants =
        environment.views.iter().take(1).flat_map(|it| &it.words).take(words).copied().collect();
    inputs
}
