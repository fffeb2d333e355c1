//! Reduces a failure, first its shader and then its target's pass lists, without slipping to another bug.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use hlslsmith_reduce::{self as reduce, Examined, Progress};
use hlslsmith_toolchain::{Stopped, Symptom, lock};

use crate::target::Compiler;
use crate::{Blame, Checker, Difference, Effort, Evidence, Judgement, Shader, Target};

/// Each candidate that hangs costs the whole limit, so a search has a short one. It is this at least, and `SLOWER`
/// times what the target needs for the failing shader or, if that hangs, for one that does nothing.
const SHORTEST_LIMIT: Duration = Duration::from_millis(500);
const SLOWER: u32 = 5;
/// The result is run this many times more, to see whether it is flaky.
const REPEATS: usize = 4;

/// A shader on which a target does something wrong.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The whole case as it was written, with its inputs, dialect, options and includes.
    pub text: String,
    pub target: Target,
    pub judgement: Judgement,
}

impl Failure {
    /// Pins down the input set, the dialect, the options and the back end with which `shader` got `judgement`.
    pub fn new(shader: &Shader, target: &Target, judgement: Judgement) -> Self {
        let mut case = shader.case.clone();
        case.dialect = Some(shader.dialect());
        if let Some(difference) = &judgement.difference {
            case.pin(vec![difference.inputs.clone()]);
        }
        let mut target = Target { dialect: case.dialect, overrides: Default::default(), ..target.clone() };
        if let Compiler::Builtin(builtin) = &mut target.compiler {
            builtin.back_end = builtin.back_end.or(judgement.emitted);
        }
        Self { text: case.with_text_of(&shader.sources), target, judgement }
    }

    /// Whether a like shader that got `seen` fails as this does. An outside front end is also blamed for code that only
    /// needs the later stages to make it legal, so that blame may give way to another.
    pub fn is_same_kind(&self, seen: &Judgement) -> bool {
        let may_move = self.judgement.blame == Some(Blame::FrontEnd);
        let blame = if may_move { self.judgement.blame.clone() } else { seen.blame.clone() };
        signature(&Judgement { blame, ..seen.clone() }) == signature(&self.judgement)
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reduction {
    pub failure: Failure,
    /// The search ran to its end.
    pub finished: bool,
    /// The plain commands fail on it, under the real limits. Only a stop or the watcher leaves that untested.
    pub confirmed: bool,
    /// It does not fail every time.
    pub flaky: bool,
}

/// Follows a reduction, and may end it.
pub trait Watch {
    fn progress(&mut self, progress: &Progress) -> ControlFlow<()>;

    /// The next run may take this long.
    fn before_waiting(&mut self, _: Duration) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl<F: FnMut(&Progress) -> ControlFlow<()>> Watch for F {
    fn progress(&mut self, progress: &Progress) -> ControlFlow<()> {
        self(progress)
    }
}

/// What must stay the same while a failure is reduced.
fn signature(judgement: &Judgement) -> impl PartialEq + use<> {
    let Judgement { verdict, blame, evidence, message, .. } = judgement;
    let signal = message.clone().filter(|_| *evidence == Some(Evidence::Program(Symptom::Signal)));
    (*verdict, blame.clone(), judgement.timed_out(), judgement.telling_message().or(signal))
}

struct Shrinking<'a> {
    checker: &'a Checker,
    failure: &'a Failure,
    shader: Shader,
    jobs: usize,
    /// A candidate need only be of the [same kind](Failure::is_same_kind).
    is_lenient: bool,
}

impl Checker {
    /// [`Failure::new`], unless the failure would be lost with the includes written into one file.
    pub fn isolate(&self, shader: &Shader, target: &Target, judgement: Judgement) -> Result<Failure> {
        let mut failure = Failure::new(shader, target, judgement);
        let Failure { text, target, judgement } = &mut failure;
        if shader.sources.has_includes() {
            let seen = self.check(&Shader::from_text(text, target)?, target, judgement.replay_oracles())?;
            ensure!(
                signature(&seen) == signature(judgement),
                "the verdict is {} with the includes as files, but {} with them written into one file, \
                 so report the files as they are",
                judgement.verdict,
                seen.verdict
            );
            *judgement = seen;
        }
        Ok(failure)
    }

    /// The smallest failure of the same kind. `watch` may end the search early, and so does a stop.
    pub fn reduce(&self, failure: &Failure, jobs: usize, watch: &mut dyn Watch) -> Result<Reduction> {
        self.shrink(failure, jobs, false, watch)
    }

    /// For a failure that is small already, and so unlikely to hold a second bug: a smaller one of the
    /// [same kind](Failure::is_same_kind), if it fails every time.
    pub fn reduce_further(&self, failure: &Failure) -> Result<Option<Failure>> {
        let outcome = self.shrink(failure, 1, true, &mut |_: &Progress| ControlFlow::Continue(()));
        self.settings.stop.check()?;
        match outcome {
            Ok(Reduction { failure, confirmed: true, flaky: false, .. }) => Ok(Some(failure)),
            Err(error) if !error.is::<reduce::Error>() => Err(error),
            _ => Ok(None),
        }
    }

    fn shrink(
        &self,
        failure: &Failure,
        jobs: usize,
        is_lenient: bool,
        watch: &mut dyn Watch,
    ) -> Result<Reduction> {
        let Failure { text, target, judgement } = failure;
        let shrinking =
            Shrinking { checker: self, failure, shader: Shader::from_text(text, target)?, jobs, is_lenient };
        let mut quick = self.effort(judgement.replay_oracles());
        let by_validator = judgement.evidence == Some(Evidence::SpirvVal);
        quick.validate = by_validator || judgement.device.is_some() || !target.is_in_process();
        if judgement.timed_out() {
            return shrinking.reduce_hang(quick, watch);
        }
        match shrinking.reduce(quick, watch) {
            Ok(reduction) if reduction.confirmed || self.settings.stop.requested() => Ok(reduction),
            Err(error) if !error.is::<reduce::Error>() || !self.is_doubtful(target, judgement) => Err(error),
            // A library and its command disagree.
            _ => shrinking.reduce(Effort { plain: true, ..quick }, watch),
        }
    }
}

impl Shrinking<'_> {
    fn reduce(&self, effort: Effort<'_>, watch: &mut dyn Watch) -> Result<Reduction> {
        let mut quick = effort;
        if self.failure.judgement.device.is_some() || !self.failure.target.is_in_process() {
            // A library may have to be loaded again for any candidate.
            let short =
                self.short_limit(&self.shader, effort)?.max(2 * SHORTEST_LIMIT).min(effort.limits.time);
            (quick.limits.time, quick.stage_time, quick.blames_hangs) = (short, short, false);
        }
        let (mut steps, finished) = self.search(quick, watch)?;
        let mut failure = steps.pop().unwrap_or_else(|| self.failure.clone());
        let mut confirmed = effort.plain || !self.checker.is_doubtful(&failure.target, &failure.judgement);
        if !confirmed
            && let Some(seen) =
                self.fails(&failure.text, &failure.target, Effort { plain: true, ..effort })?
        {
            (failure.judgement, confirmed) = (seen, true);
        }
        let mut flaky = false;
        if finished && (failure.judgement.device.is_some() || !failure.target.is_in_process()) {
            for _ in 0..REPEATS {
                flaky |= self.fails(&failure.text, &failure.target, effort)?.is_none();
            }
        }
        Ok(Reduction {
            failure,
            finished,
            confirmed,
            flaky: flaky && !self.checker.settings.stop.requested(),
        })
    }

    /// A shader that is only slow passes the short limit too. So the result is the last step of the search, as
    /// bisection finds it, that runs past the real one.
    fn reduce_hang(&self, effort: Effort<'_>, watch: &mut dyn Watch) -> Result<Reduction> {
        let (target, real) = (&self.failure.target, effort.limits.time);
        let probe = Effort { limits: effort.limits.with_time(real / SLOWER), ..effort };
        let short = self
            .short_limit(&Shader::from_text(&self.shader.case.idle(), target)?, probe)?
            .min(real / SLOWER)
            .max(SHORTEST_LIMIT)
            .min(real);
        let (steps, finished) =
            self.search(Effort { limits: effort.limits.with_time(short), ..effort }, watch)?;

        let mut best = Reduction { failure: self.failure.clone(), finished, confirmed: true, flaky: false };
        let (mut hangs, mut ends, mut next) = (0, steps.len() + 1, steps.len());
        while next > hangs {
            let step = &steps[next - 1];
            if watch.before_waiting(real).is_break() || self.checker.settings.stop.requested() {
                let is_first = next == steps.len();
                let failure = if is_first { step.clone() } else { best.failure };
                return Ok(Reduction { failure, finished: false, confirmed: !is_first, flaky: false });
            }
            match self.fails(&step.text, &step.target, Effort { plain: true, ..effort })? {
                Some(judgement) => (best.failure, hangs) = (Failure { judgement, ..step.clone() }, next),
                None => ends = next,
            }
            next = hangs.midpoint(ends);
        }
        best.finished &= !self.checker.settings.stop.requested();
        Ok(best)
    }

    fn short_limit(&self, shader: &Shader, effort: Effort<'_>) -> Result<Duration> {
        let started = Instant::now();
        self.checker.check_with(shader, &self.failure.target, effort)?;
        Ok(started.elapsed() * SLOWER)
    }

    /// Ever smaller failures, and whether the search ran to its end.
    fn search(&self, effort: Effort<'_>, watch: &mut dyn Watch) -> Result<(Vec<Failure>, bool)> {
        let (target, stop) = (&self.failure.target, &self.checker.settings.stop);
        // A check that could not be made says nothing of the candidate, so it ends the reduction.
        let (successes, trouble) = (Mutex::new(HashMap::new()), Mutex::new(None));
        let test = |text: &str, examined: Option<Examined>| {
            let shader =
                examined.map_or_else(|| Shader::from_text(text, target), |it| Shader::examined(it, target));
            let seen = self.judge(shader, target, effort).unwrap_or_else(|error| {
                lock(&trouble).get_or_insert(error);
                None
            });
            seen.map(|seen| lock(&successes).insert(text.to_owned(), seen)).is_some()
        };
        let mut texts = Vec::new();
        let mut progress = |state: &Progress| {
            texts.extend(state.improved.then(|| state.text.to_owned()));
            watch.progress(state)?;
            if stop.requested() || lock(&trouble).is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let settings = reduce::Settings {
            dialect: self.shader.dialect(),
            zero_init: target.zero_init(),
            jobs: self.jobs,
        };
        let reduced = match reduce::reduce(&self.shader.case, &settings, &test, &mut progress) {
            // The failure may need what printing loses, such as a macro or a comment.
            Err(reduce::Error::NotInteresting) if self.shader.case.to_string() != self.failure.text => {
                reduce::reduce_text(&self.failure.text, self.jobs, &test, &mut progress)
            }
            reduced => reduced,
        };
        lock(&trouble).take().map_or(Ok(()), Err)?;
        let stopped = reduced
            .or_else(|error| stop.check().map_err(anyhow::Error::from).and(Err(error.into())))?
            .stopped;
        // The first text is the input.
        let step = |text: String| {
            Some(Failure { judgement: lock(&successes).remove(&text)?, text, target: target.clone() })
        };
        let mut steps: Vec<Failure> = texts.into_iter().skip(1).filter_map(step).collect();

        let mut next = 0;
        while let best = steps.last().unwrap_or(self.failure)
            && let Some(target) = simpler(&best.target).into_iter().nth(next).filter(|_| !stopped)
        {
            match self.fails(&best.text, &target, effort)? {
                Some(judgement) => steps.push(Failure { text: best.text.clone(), target, judgement }),
                None => next += 1,
            }
        }
        Ok((steps, !stopped && !stop.requested()))
    }

    /// The judgement, if it is of the same kind. After a stop, nothing is.
    fn fails(&self, text: &str, target: &Target, effort: Effort<'_>) -> Result<Option<Judgement>> {
        self.judge(Shader::from_text(text, target), target, effort)
    }

    fn judge(
        &self,
        shader: Result<Shader>,
        target: &Target,
        effort: Effort<'_>,
    ) -> Result<Option<Judgement>> {
        // A report of a wrong result needs an output to probe.
        let has_output = |shader: &Shader| !shader.program.entry.outputs.is_empty();
        let needs_output = self.failure.judgement.difference.is_some() && has_output(&self.shader);
        let is_whole = |shader: &Shader| {
            (!needs_output || has_output(shader))
                && shader.case.dialect == self.shader.case.dialect
                && shader.case.options.without_preprocessing()
                    == self.shader.case.options.without_preprocessing()
        };
        let shader = shader.ok().filter(is_whole);
        match shader.map(|shader| self.checker.check_with(&shader, target, effort)).transpose() {
            Err(error) if error.is::<Stopped>() => Ok(None),
            seen => Ok(seen?.filter(|seen| {
                let (first, is_clear) = (&self.failure.judgement, |it: &Judgement| {
                    it.difference.iter().all(Difference::is_clear)
                });
                let is_same =
                    signature(seen) == signature(first) || self.is_lenient && self.failure.is_same_kind(seen);
                is_same && (is_clear(seen) || !is_clear(first))
            })),
        }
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
