//! Which rewrites make a target get a shader right: as a change to offer, and as evidence of a failure's cause.

use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use hlslsmith_rewrite::{Cure, Draft, Form, Rewrite, smallest_cure};
use similar::TextDiff;

use crate::shader::located;
use crate::{Checker, Effort, Failure, Judgement, Run, Shader, Skip, Target, Verdict, patience};

/// Each candidate that hangs costs the whole limit, so a search has a short one. It is this at least, and `SLOWER` times
/// what the failing shader takes.
const SHORTEST_LIMIT: Duration = Duration::from_secs(2);
const SLOWER: u32 = 10;

/// A shader that means the same as one that fails, and that the target gets right.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Workaround {
    /// With the input sets of the one that fails.
    pub shader: Shader,
    /// What the plain commands give for it.
    pub judgement: Judgement,
    /// In order, each with the number of places at which it was made.
    pub rewrites: Vec<(Rewrite, usize)>,
    pub form: Form,
    /// The failing shader in that form.
    pub original: String,
    /// How many candidates were compiled.
    pub tries: usize,
}

impl Workaround {
    pub fn text(&self) -> &str {
        self.shader.sources.text()
    }

    /// A unified diff between files of these names.
    pub fn diff(&self, old: &str, new: &str) -> String {
        TextDiff::from_lines(self.original.as_str(), self.text()).unified_diff().header(old, new).to_string()
    }
}

impl Shader {
    /// For rewrites, which are checked on its input sets. Includes are found from `file`.
    pub fn draft(&self, file: &Path) -> Result<Draft> {
        let sets = self.runs.iter().map(|run| run.inputs.clone()).collect();
        Draft::new(
            &file.to_string_lossy(),
            self.sources.text(),
            &self.case,
            self.dialect(),
            self.settings,
            sets,
        )
        .map_err(|error| located(&self.sources, &error))
    }
}

/// The search for a cure of one failure.
struct Patient<'a> {
    checker: &'a Checker,
    shader: &'a Shader,
    target: &'a Target,
    judgement: &'a Judgement,
    effort: Effort<'a>,
}

impl<'a> Patient<'a> {
    fn new(
        checker: &'a Checker,
        shader: &'a Shader,
        target: &'a Target,
        judgement: &'a Judgement,
    ) -> Result<Self> {
        let mut effort = Effort { blames: false, ..checker.effort(judgement.replay_oracles()) };
        let (real, started) = (effort.limits.time, Instant::now());
        let short = if judgement.timed_out() {
            real / SLOWER
        } else {
            checker.check_with(shader, target, effort)?;
            started.elapsed() * SLOWER
        };
        effort.limits.time = short.max(SHORTEST_LIMIT).min(real);
        Ok(Self { checker, shader, target, judgement, effort })
    }

    fn candidate(&self, draft: &Draft) -> Result<Shader> {
        let (sources, case, program) =
            (draft.sources().clone(), draft.case().clone(), draft.program().clone());
        let mut shader = Shader::translation(self.shader, sources, case, program);
        shader.settings = self.shader.settings;
        let interrupt = patience::interrupt(&self.checker.settings.stop, self.checker.settings.limits.time);
        let runs = self.shader.runs.iter().map(|run| shader.run(run.inputs.clone(), Some(&interrupt)));
        shader.runs = runs.collect::<Result<Vec<Run>>>()?;
        Ok(shader)
    }

    /// The judgement, if the target is right and not just out of sight.
    fn cured(&self, candidate: &Shader, effort: Effort<'_>) -> Result<Option<Judgement>> {
        let seen = self.checker.check_with(candidate, self.target, effort)?;
        let is_hidden = [Skip::Reconvergence, Skip::NotRun]
            .iter()
            .any(|it| seen.coverage.skipped_because.contains_key(it));
        let has_judged = effort.oracles.iter().all(|oracle| seen.oracles.contains(oracle));
        // A failure keeps only one of the input sets that its judgement counts.
        let least = self.judgement.coverage.compared.min(self.shader.coverage().compared);
        let covers = seen.coverage.compared >= least && !is_hidden && has_judged;
        Ok((seen.verdict == Verdict::Agree && covers).then_some(seen))
    }

    /// Adds to `tries`, up to `most`.
    fn search(
        &self,
        start: &Draft,
        tries: &mut usize,
        most: usize,
        watch: &mut dyn FnMut(usize),
    ) -> Result<Option<Workaround>> {
        let mut trouble = None;
        let cure = smallest_cure(start, &mut |draft| {
            if *tries >= most {
                return Break(());
            }
            *tries += 1;
            watch(*tries);
            match self.candidate(draft).and_then(|it| self.cured(&it, self.effort)) {
                Ok(seen) => Continue(seen.is_some()),
                Err(error) => {
                    trouble = Some(error);
                    Break(())
                }
            }
        });
        trouble.map_or(Ok(()), Err)?;
        let Some(Cure { draft, steps, .. }) = cure else { return Ok(None) };
        let shader = self.candidate(&draft)?;
        let plain = Effort { plain: true, ..self.checker.effort(self.effort.oracles) };
        Ok(self.cured(&shader, plain)?.map(|judgement| Workaround {
            shader,
            judgement,
            rewrites: steps.iter().map(|step| (step.rewrite, step.sites.len())).collect(),
            form: draft.form(),
            original: start.text().into(),
            tries: *tries,
        }))
    }
}

impl Checker {
    /// The smallest cure of `failure` that is found with so many compilations.
    pub fn workaround(&self, failure: &Failure, most_tries: usize) -> Result<Option<Workaround>> {
        let Failure { text, target, judgement } = failure;
        self.workaround_in(
            Path::new("shader.hlsl"),
            &self.read_text(text, target)?,
            target,
            judgement,
            most_tries,
            &mut drop,
        )
    }

    /// The same for a shader that was read from `file`, and that got `judgement`. Its includes, and then its macros,
    /// are written out only if no change to its own text will do. `watch` is told the number of each try.
    pub fn workaround_in(
        &self,
        file: &Path,
        shader: &Shader,
        target: &Target,
        judgement: &Judgement,
        most_tries: usize,
        watch: &mut dyn FnMut(usize),
    ) -> Result<Option<Workaround>> {
        let mut shader = shader.clone();
        // The prover finds inputs of its own.
        if let Some(difference) = &judgement.difference
            && shader.runs.iter().all(|run| run.inputs != difference.inputs)
        {
            shader.runs.extend(shader.with_inputs(&difference.inputs)?.runs);
        }
        let (patient, own) = (Patient::new(self, &shader, target, judgement)?, shader.draft(file)?);
        let flattened = shader.sources.has_includes().then(|| own.flattened().ok()).flatten();
        let printed = own.has_macros().then(|| own.printed().ok()).flatten();
        let starts: Vec<Draft> = [Some(own), flattened, printed].into_iter().flatten().collect();
        let mut tries = 0;
        for (index, start) in starts.iter().enumerate() {
            let most = tries + (most_tries - tries).div_ceil(starts.len() - index);
            if let Some(found) = patient.search(start, &mut tries, most, watch)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
