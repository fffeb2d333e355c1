//! One check: compile a shader, judge the code, and find the stage at fault.
//!
//! The output of the compiler and of each later step is validated and interpreted, so the first stage that is
//! wrong gets the verdict. The interpreter runs whichever oracles are named, because it keeps endless loops from
//! a driver and a compiler's fault from being blamed on one.

mod blame;
mod builtin;
mod device;
mod judge;
mod prove;
mod validator;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use hlslsmith_oracle::moved_binding;
use hlslsmith_oracle::smt::Proof;
use hlslsmith_toolchain::{Job, Tool};

use crate::target::{Compiler, External};
use crate::{Checker, Coverage, Effort, Format, Judgement, Note, Oracle, Shader, Step, Target, Verdict};
pub use blame::LONGEST_BLAME;
pub use builtin::{Emit, compile, disassemble};
use judge::Judged;
#[cfg(feature = "smt")]
pub(crate) use judge::read_code;
pub use prove::Proving;
pub(crate) use validator::validator;

/// A check in progress.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    checker: &'a Checker,
    shader: &'a Shader,
    target: &'a Target,
    effort: Effort<'a>,
}

/// Code, or why there is none.
type Output = Result<Vec<u8>, Box<Judgement>>;

/// Of two back ends without a fault.
fn combine(a: Judgement, b: Judgement) -> Judgement {
    let (mut worse, other) =
        if (a.verdict, a.coverage.compared) <= (b.verdict, b.coverage.compared) { (a, b) } else { (b, a) };
    worse.oracles.retain(|oracle| other.oracles.contains(oracle));
    worse.notes.extend(other.notes);
    worse.notes.dedup();
    worse
}

impl<'a> Trial<'a> {
    pub(crate) fn new(
        checker: &'a Checker,
        shader: &'a Shader,
        target: &'a Target,
        effort: Effort<'a>,
    ) -> Self {
        Self { checker, shader, target, effort }
    }

    pub(crate) fn run(&self) -> Result<Judgement> {
        let outputs = self.outputs()?;
        let share = outputs.len();
        let mut all: Option<Judgement> = None;
        for output in outputs {
            let emitted = output.as_deref().ok().and_then(Format::of);
            let judgement = self.consult(self.follow(output)?, share)?;
            if judgement.verdict.is_fault() {
                return Ok(Judgement { emitted: judgement.emitted.or(emitted), ..judgement });
            }
            all = Some(match all {
                Some(earlier) => combine(earlier, judgement),
                None => judgement,
            });
        }
        Ok(all.expect("a target has an output"))
    }

    /// One for each back end under test.
    fn outputs(&self) -> Result<Vec<Output>> {
        Ok(match &self.target.compiler {
            Compiler::Builtin(builtin) => builtin::outputs(self.shader, builtin),
            Compiler::External(external) => vec![self.compile(external, &external.tool)?],
        })
    }

    /// Runs `tool`, which is the compiler's whole command or a part of it.
    fn compile(&self, compiler: &External, tool: &Tool) -> Result<Output> {
        const NAME: &str = "shader.hlsl";
        let Shader { sources, case, program, .. } = self.shader;
        let (text, profile) = (case.as_one_text(sources), compiler.profiles.of(program.entry.stage));
        let write = sources.layout(NAME).map(|layout| move |folder: &Path| layout.write(folder));
        let as_files = write.as_ref().map(|write| write as _);
        self.run_tool(tool, Job { profile, as_files, ..self.job(NAME, text.as_bytes()) })
    }

    /// Runs `tool`, which is the step's whole command or a part of it.
    fn translate(&self, step: &Step, tool: &Tool, code: &[u8]) -> Result<Output> {
        let format = Format::of(code).context("a step was given no code")?;
        let is_readable = step.reads.is_none_or(|reads| reads == format);
        ensure!(is_readable, "`--via {}` cannot read the {format} that it is given", step.name);
        self.run_tool(tool, self.job(&format!("input.{}", format.extension()), code))
    }

    fn job<'b>(&self, name: &'b str, input: &'b [u8]) -> Job<'b> {
        Job { name, input, as_files: None, profile: "", limits: self.effort.limits, plain: self.effort.plain }
    }

    fn run_tool(&self, tool: &Tool, job: Job<'_>) -> Result<Output> {
        Ok(self.checker.toolchain.run(tool, job)?.map_err(|failure| Box::new(failure.into())))
    }

    /// Takes the compiler's output through the steps. The result holds the last code that is valid, with the
    /// first fault on the way.
    fn follow(&self, output: Output) -> Result<Judged> {
        let mut judged = self.judge(output)?;
        if self.needs_blame(&judged.judgement) {
            judged.judgement.blame =
                Some(self.for_blame(&judged.judgement).blame_compiler(&judged.judgement)?);
        }
        for step in &self.target.via {
            // A wrong result goes on only so that the GPU can confirm it.
            let wrong = judged.judgement.verdict == Verdict::WrongResult;
            let Some(code) = judged.code.as_ref().filter(|_| !wrong || self.wants(Oracle::Gpu)) else {
                break;
            };
            let mut next = self.judge(self.translate(step, &step.whole(), code)?)?;
            if wrong {
                next.judgement = judged.judgement;
            } else if self.needs_blame(&next.judgement) {
                next.judgement.blame =
                    Some(self.for_blame(&next.judgement).blame_step(step, code, &judged.judgement)?);
            } else if let Some(moved) = judged
                .module
                .as_ref()
                .zip(next.module.as_ref())
                .and_then(|(before, after)| moved_binding(before, after))
            {
                let failure = Judgement::because(Verdict::InvalidOutput, moved).blaming(step.blame(None));
                next = Judgement { code: next.code, ..failure }.into();
            }
            judged = next;
        }
        self.count_words(&mut judged.judgement);
        Ok(judged)
    }

    /// Says of a judgement that ran no code how many words it skipped.
    fn count_words(&self, judgement: &mut Judgement) {
        if judgement.coverage == Coverage::default() {
            judgement.coverage = self.shader.coverage().not_run();
        }
    }

    fn wants(&self, oracle: Oracle) -> bool {
        self.effort.oracles.contains(&oracle)
    }

    /// Adds the opinions of the GPU and the solver. The solver's time is shared among `share` outputs.
    fn consult(&self, mut judged: Judged, share: usize) -> Result<Judgement> {
        let interpreted = std::mem::take(&mut judged.judgement.oracles);
        if self.wants(Oracle::Interp) {
            judged.judgement.oracles.clone_from(&interpreted);
        }
        if self.wants(Oracle::Gpu) {
            self.consult_device(&mut judged)?;
        }
        let Judged { mut judgement, code, module, .. } = judged;
        let found = judgement.verdict.is_fault() && !judgement.oracles.is_empty();
        if let Some(code) = code.filter(|_| self.wants(Oracle::Smt) && module.is_some() && !found) {
            match self.prove_code(code, share)? {
                (_, Some(replayed)) => judgement = Judgement { oracles: vec![Oracle::Smt], ..replayed },
                (proof, None) => {
                    judgement.notes.extend(proof.caveat().map(|caveat| Note::on(Oracle::Smt, caveat)));
                    if judgement.verdict == Verdict::Agree && !matches!(proof, Proof::Unknown { .. }) {
                        judgement.oracles.push(Oracle::Smt);
                    }
                }
            }
        }
        if judgement.oracles.is_empty() {
            judgement.oracles = interpreted;
        }
        self.count_words(&mut judgement);
        Ok(judgement)
    }
}
