//! Reduces a failure, first its shader and then its target's pass lists, without slipping to another bug.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Mutex;

use anyhow::Result;
use hlslsmith_reduce::{self as reduce, Progress};

use crate::check::Effort;
use crate::check::message::{TIMED_OUT, normalise};
use crate::target::Compiler;
use crate::{Checker, Judgement, Shader, Stopped, Target, lock};

/// A shader on which a target does something wrong.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The whole case, with its inputs and its dialect.
    pub text: String,
    pub target: Target,
    pub judgement: Judgement,
}

impl Failure {
    /// Pins down the input set, the dialect and the back end with which `shader` got `judgement`.
    pub fn new(shader: &Shader, target: &Target, judgement: Judgement) -> Self {
        let mut case = shader.case.clone();
        case.dialect = Some(shader.dialect());
        if let Some(difference) = &judgement.difference {
            case.inputs = vec![difference.inputs.clone()];
        }
        let mut target = Target { dialect: case.dialect, ..target.clone() };
        if let Compiler::Builtin(builtin) = &mut target.compiler {
            builtin.back_end = builtin.back_end.or(judgement.emitted);
        }
        Self { text: case.to_string(), target, judgement }
    }
}

/// What must stay the same while a failure is reduced.
fn signature(judgement: &Judgement) -> impl PartialEq + Sync + use<> {
    let Judgement { verdict, blame, message, .. } = judgement;
    (*verdict, blame.clone(), message.as_deref().map(normalise))
}

impl Checker {
    /// The smallest failure of the same kind. `progress` may end the search early, and so does a stop.
    pub fn reduce(
        &self,
        failure: &Failure,
        jobs: usize,
        progress: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Failure> {
        let Failure { text, target, judgement } = failure;
        let wanted = signature(judgement);
        let full = self.effort(judgement.replay_oracles());
        let mut quick = full;
        let by_validator = judgement.message.as_ref().is_some_and(|message| message.starts_with("spirv-val"));
        quick.validate = by_validator || judgement.device.is_some() || !target.is_in_process();
        // Each success with a hang costs the whole limit, so the search has a shorter one.
        let hangs = judgement.message.as_deref() == Some(TIMED_OUT);
        quick.limits.time /= if hangs { 6 } else { 1 };
        let shader = Shader::from_text(text, target)?;
        let has_output = |shader: &Shader| !shader.program.entry.outputs.is_empty();
        let needs_output = judgement.difference.is_some() && has_output(&shader);
        // A check that could not be made says nothing of the candidate, so it ends the reduction.
        let trouble = Mutex::new(None);
        let fails = |text: &str, target: &Target, effort: Effort<'_>| {
            // A report of a wrong result needs an output to probe.
            let shader =
                Shader::from_text(text, target).ok().filter(|shader| !needs_output || has_output(shader))?;
            let checked = self.check_with(&shader, target, effort).map_err(|error| {
                if !error.is::<Stopped>() {
                    lock(&trouble).get_or_insert(error);
                }
            });
            checked.ok().filter(|seen| signature(seen) == wanted)
        };

        let successes = Mutex::new(HashMap::new());
        let test = |text: &str| {
            fails(text, target, quick).map(|seen| lock(&successes).insert(text.to_owned(), seen)).is_some()
        };
        let mut watch = |state: &Progress| {
            progress(state)?;
            let is_over = self.settings.stop.requested() || lock(&trouble).is_some();
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let settings = reduce::Settings { dialect: shader.dialect(), zero_init: target.zero_init(), jobs };
        let reduced = reduce::reduce(&shader.case, &settings, &test, &mut watch);
        lock(&trouble).take().map_or(Ok(()), Err)?;
        let reduced = reduced?;
        let Some(judgement) = lock(&successes).remove(&reduced.text) else { return Ok(failure.clone()) };
        let mut best = Failure { text: reduced.text, target: target.clone(), judgement };

        let mut next = 0;
        while let Some(target) = simpler(&best.target).into_iter().nth(next).filter(|_| !reduced.stopped) {
            match fails(&best.text, &target, quick) {
                Some(judgement) => (best.target, best.judgement) = (target, judgement),
                None => next += 1,
            }
        }
        if hangs && fails(&best.text, &best.target, full).is_none() {
            return Ok(failure.clone());
        }
        Ok(best)
    }
}

/// The targets that differ from this one by a pass fewer, or by an option at its default.
fn simpler(target: &Target) -> Vec<Target> {
    let mut targets = Vec::new();
    let mut add = |change: &dyn Fn(&mut Target) -> Option<()>| {
        let mut changed = target.clone();
        if change(&mut changed).is_some() && changed != *target {
            targets.push(changed);
        }
    };
    if let Compiler::Builtin(builtin) = &target.compiler {
        add(&|target| target.options_mut().map(|options| options.zero_init = false));
        add(&|target| target.options_mut().map(|options| options.spirv = Default::default()));
        for pass in 0..builtin.options.passes.len() {
            add(&|target| target.options_mut().map(|options| _ = options.passes.remove(pass)));
        }
    }
    for (index, step) in target.via.iter().enumerate() {
        for pass in 0..step.passes.as_ref().map_or(0, Vec::len) {
            add(&|target| target.via[index].passes.as_mut().map(|passes| _ = passes.remove(pass)));
        }
    }
    targets
}
