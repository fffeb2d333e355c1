//! Finds the stage at fault by running the stages apart: the first whose result is wrong.

use anyhow::Result;
use hlslsmith_compiler::optimize;

use super::judge::interpret;
use super::{Trial, builtin};
use crate::target::{Builtin, Compiler, External, Tool};
use crate::{Format, Judgement, Step, Verdict};

const FRONT_END: &str = "front end";

fn is_wrong(judgement: &Judgement) -> bool {
    judgement.verdict.is_fault() || judgement.verdict == Verdict::Rejected
}

impl Trial<'_> {
    pub(super) fn blame_compiler(&self, failure: &Judgement) -> Result<String> {
        match (&failure.blame, &self.target.compiler) {
            (Some(known), _) => Ok(known.clone()),
            (None, Compiler::Builtin(builtin)) => Ok(self.blame_builtin(builtin, failure).into()),
            (None, Compiler::External(external)) => self.blame_external(external, failure),
            (None, Compiler::Function(_)) => Ok("compiler".into()),
        }
    }

    fn blame_builtin(&self, builtin: &Builtin, failure: &Judgement) -> &'static str {
        let mut first_wrong = None;
        if let Some(difference) = &failure.difference {
            let shader = self.shader.with_inputs(&difference.inputs);
            let mut observe = |stage, module: &_| {
                if first_wrong.is_none() && interpret(&shader, module).verdict.is_fault() {
                    first_wrong = Some(stage);
                }
            };
            // The same compilation has just succeeded.
            let _ = optimize(&shader.program, &builtin.options, &mut observe);
        }
        let format = failure.code.as_deref().and_then(Format::of).or(builtin.back_end);
        first_wrong.or(format.map(builtin::back_end)).unwrap_or("compiler")
    }

    fn blame_external(&self, external: &External, failure: &Judgement) -> Result<String> {
        let Some(args) = &external.front_end_args else {
            // Without a way to run its parts, only a preset is known to be nothing but a front end.
            return Ok(if self.target.version.is_some() { FRONT_END } else { "compiler" }.into());
        };
        let front_end = Tool { program: external.tool.program.clone(), args: args.clone() };
        let alone = self.judge(self.compile(external, &front_end)?)?;
        if is_wrong(&alone.judgement) {
            return Ok(FRONT_END.into());
        }
        if alone.judgement.verdict == Verdict::Unsupported && failure.difference.is_some() {
            return Ok("compiler".into());
        }
        // SPIR-V compilers link spirv-opt as a library. The program's standard list often fails in the same way.
        let spirv = alone.code.filter(|code| Format::of(code) == Some(Format::Spirv));
        if let Some(code) = spirv
            && let Some(step) = self.checker.optimiser.get_or_init(|| Step::parse("spirv-opt").ok())
            && self.judge(self.translate(step, &step.whole(), &code)?)?.judgement.verdict == failure.verdict
        {
            return self.blame_step(step, &code, &alone.judgement);
        }
        Ok(external.back_end.clone())
    }

    /// For a step that failed on `code`, of which `before` is the judgement.
    pub(super) fn blame_step(&self, step: &Step, code: &[u8], before: &Judgement) -> Result<String> {
        if before.verdict == Verdict::Unsupported {
            return Ok(format!("compiler or {}", step.blame()));
        }
        let Some(passes) = step.passes.as_ref().filter(|passes| !passes.is_empty()) else {
            return Ok(step.blame());
        };
        let (mut right, mut wrong) = (0, passes.len());
        while wrong - right > 1 {
            let middle = right.midpoint(wrong);
            let judged = self.judge(self.translate(step, &step.with_passes(middle), code)?)?;
            if is_wrong(&judged.judgement) { wrong = middle } else { right = middle }
        }
        Ok(format!("{} {}", step.blame(), passes[right]))
    }
}
