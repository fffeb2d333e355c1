//! Finds the stage at fault by running the stages apart: the first whose result is wrong.

use std::time::Duration;

use anyhow::Result;
use hlslsmith_compiler::optimize;

use super::steps::after_code;
use super::{Trial, builtin};
use crate::target::{Builtin, Compiler, External};
use crate::{Blame, Effort, Format, Judgement, Step, Verdict};

/// After a hang, a stage that takes this long is taken to be the one that hangs.
pub const LONGEST_BLAME: Duration = Duration::from_secs(3);

impl Trial<'_> {
    pub(super) fn needs_blame(&self, judgement: &Judgement) -> bool {
        self.effort.blames
            && judgement.verdict.is_failure()
            && (self.effort.blames_hangs || !judgement.timed_out())
    }

    /// The same trial with libraries, since the verdict stands already. A stage that is only slow is not wrong.
    pub(super) fn for_blame(&self, failure: &Judgement) -> Self {
        let Effort { limits, stage_time, .. } = self.effort;
        let limits =
            limits.with_time(if failure.timed_out() { limits.time.min(LONGEST_BLAME) } else { stage_time });
        Self { effort: Effort { limits, plain: false, ..self.effort }, ..*self }
    }

    pub(super) fn blame_compiler(&self, failure: &Judgement) -> Result<Blame> {
        match (&failure.blame, &self.target.compiler) {
            (Some(known), _) => Ok(known.clone()),
            (None, Compiler::Builtin(builtin)) => Ok(self.blame_builtin(builtin, failure)),
            (None, Compiler::External(external)) => {
                // On another input set, another bug may show in another stage.
                let pinned = failure
                    .difference
                    .as_ref()
                    .map(|wrong| self.shader.with_inputs(&wrong.inputs))
                    .transpose()?;
                Trial { shader: pinned.as_ref().unwrap_or(self.shader), ..*self }
                    .blame_external(external, failure)
            }
        }
    }

    fn blame_builtin(&self, builtin: &Builtin, failure: &Judgement) -> Blame {
        let mut first_wrong = None;
        if let Some(Ok(shader)) = failure.difference.as_ref().map(|it| self.shader.with_inputs(&it.inputs)) {
            let mut observe = |stage, module: &_| {
                if first_wrong.is_none()
                    && self.interpret(&shader, module).is_ok_and(|seen| seen.verdict.is_fault())
                {
                    first_wrong = Some(stage);
                }
            };
            // The same compilation has just succeeded.
            let _ = optimize(&shader.program, &builtin.options, &mut observe);
        }
        let format = failure.code.as_deref().and_then(Format::of).or(builtin.back_end);
        first_wrong
            .or(format.map(builtin::back_end))
            .map_or(Blame::Compiler, |stage| Blame::Stage(stage.into()))
    }

    fn blame_external(&self, external: &External, failure: &Judgement) -> Result<Blame> {
        let (options, needs) = (&self.shader.case.options, self.shader.needs());
        if matches!(failure.verdict, Verdict::Rejected | Verdict::InvalidOutput)
            && failure.code.is_none()
            && let Some(unvalidated) = external.unvalidated_call(options, needs)?
            && !self.judge(self.compile(&unvalidated)?)?.judgement.verdict.is_failure()
        {
            return Ok(Blame::Validator);
        }
        let Some(front_end) = external.front_end_call(options, needs)? else {
            // Without a way to run its parts, only a preset is known to be nothing but a front end.
            return Ok(if self.target.version.is_some() { Blame::FrontEnd } else { Blame::Compiler });
        };
        let mut alone = self.judge(self.compile(&front_end)?)?;
        let optimiser = || self.checker.optimiser.get_or_init(|| Step::parse("spirv-opt").ok()).as_ref();
        // DXC's front end passes pointers that only inlining makes legal.
        let illegal =
            alone.judgement.code.as_deref().filter(|_| alone.judgement.verdict == Verdict::InvalidOutput);
        if let Some(code) = illegal.filter(|code| Format::of(code) == Some(Format::Spirv))
            && let Some(step) = optimiser()
        {
            let inlined = self.judge(self.translate(&step.inlining(), code)?)?;
            if inlined.judgement.verdict == Verdict::Agree && failure.verdict != Verdict::InvalidOutput {
                alone = inlined;
            }
        }
        // Without optimisation, a compiler may not see how often a loop that it must unroll runs.
        if alone.judgement.verdict == Verdict::Rejected && failure.verdict != Verdict::Rejected {
            return Ok(Blame::Compiler);
        }
        if alone.judgement.verdict.is_failure() {
            return Ok(Blame::FrontEnd);
        }
        if alone.judgement.verdict == Verdict::Unsupported && failure.difference.is_some() {
            return Ok(Blame::Compiler);
        }
        // SPIR-V compilers link spirv-opt as a library. The program's standard list often fails in the same way.
        let spirv = alone.code.filter(|code| Format::of(code) == Some(Format::Spirv));
        if let Some(code) = spirv
            && let Some(step) = optimiser()
            && self.judge(self.translate(&step.whole(), &code)?)?.judgement.verdict == failure.verdict
        {
            return Ok(after_code(&alone.judgement, self.blame_step(step, &code)?));
        }
        Ok(external.back_end.clone().into())
    }

    /// For a step that failed on `code`.
    pub(super) fn blame_step(&self, step: &Step, code: &[u8]) -> Result<Blame> {
        let Some(passes) = step.passes.as_ref().filter(|passes| !passes.is_empty()) else {
            return Ok(step.blame(None));
        };
        let (mut right, mut wrong) = (0, passes.len());
        while wrong - right > 1 {
            let middle = right.midpoint(wrong);
            let judged = self.judge(self.translate(&step.with_passes(middle), code)?)?;
            if judged.judgement.verdict.is_failure() { wrong = middle } else { right = middle }
        }
        Ok(step.blame(Some(&passes[right])))
    }
}
