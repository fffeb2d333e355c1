//! One check: compile a shader, judge the code, and find the stage at fault.
//!
//! The output of the compiler and of each later step is validated and interpreted, so the first stage that is
//! wrong gets the verdict. The interpreter runs whichever oracles are named, because it keeps endless loops from
//! a driver and a compiler's fault from being blamed on one.

mod aliases;
mod blame;
mod build;
mod builtin;
mod device;
mod judge;
mod prove;
mod seating;
mod steps;
mod text;
mod validator;

use std::path::Path;

use anyhow::Result;
use hlslsmith_hlsl::EntryPoint;
use hlslsmith_oracle::smt::Proof;
use hlslsmith_toolchain::{Job, Tool};

use crate::target::{Call, Compiler};
use crate::{Checker, Coverage, Effort, Format, Judgement, Note, Oracle, Shader, Target, Verdict};
pub(crate) use aliases::Aliases;
pub use blame::LONGEST_BLAME;
pub use build::{Code, Unbuilt};
pub use builtin::{Emit, compile, disassemble};
use judge::Judged;
pub(crate) use judge::read_code;
pub use prove::Proving;
pub(crate) use seating::Seating;
pub(crate) use validator::validator;

/// A check in progress.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    checker: &'a Checker,
    shader: &'a Shader,
    target: &'a Target,
    effort: Effort<'a>,
    /// Set once the shader has been through text.
    aliases: Option<&'a Aliases>,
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
        Self { checker, shader, target, effort, aliases: None }
    }

    pub(crate) fn run(&self) -> Result<Judgement> {
        let (outputs, lacking) = self.possible_outputs()?;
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
        let mut all = all.expect("a target has an output");
        all.notes.extend(lacking.map(|why| format!("not in TPF: {why}").into()));
        Ok(all)
    }

    /// What only TPF lacks leaves the other back end to be judged. The reason comes with it.
    fn possible_outputs(&self) -> Result<(Vec<Output>, Option<String>)> {
        let mut outputs = self.outputs()?;
        let lacking = match &outputs[..] {
            [Err(first), Ok(_)] if first.verdict == Verdict::Unsupported => outputs.remove(0).err(),
            _ => None,
        };
        Ok((outputs, lacking.and_then(|it| it.message)))
    }

    /// One for each back end under test.
    fn outputs(&self) -> Result<Vec<Output>> {
        Ok(match &self.target.compiler {
            Compiler::Builtin(builtin) => builtin::outputs(self.shader, builtin),
            Compiler::External(external) => vec![self.compile(&self.shader.call(external)?)?],
        })
    }

    /// Runs the compiler's whole command, or a part of it.
    fn compile(&self, call: &Call) -> Result<Output> {
        const NAME: &str = "shader.hlsl";
        let (Shader { sources, case, .. }, Call { tool, profile, unflagged }) = (self.shader, call);
        let text = case.as_one_text(sources, unflagged);
        let layout = sources.layout(NAME).filter(|_| unflagged.is_empty());
        let write = layout.map(|layout| move |folder: &Path| layout.write(folder));
        let as_files = write.as_ref().map(|write| write as _);
        self.run_tool(tool, Job { profile, as_files, ..self.job(NAME, text.as_bytes()) })
    }

    fn job<'b>(&self, name: &'b str, input: &'b [u8]) -> Job<'b> {
        let Effort { limits, plain, .. } = self.effort;
        // Some programs choose their output by this suffix, and none of those writes TPF.
        Job { name, input, output_name: "output.spv", as_files: None, profile: "", limits, plain }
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
        let caveat = self.untold_entry().filter(|_| judged.judgement.verdict.is_failure());
        judged.judgement.notes.extend(caveat);
        let mut judged = self.pass_on(judged)?;
        self.count_words(&mut judged.judgement);
        Ok(judged)
    }

    /// A script may know the entry point by itself, so it is still run.
    fn untold_entry(&self) -> Option<Note> {
        let Compiler::External(external) = &self.target.compiler else { return None };
        let options = &self.shader.case.options;
        let name = options.entry_point().name;
        (name != EntryPoint::MAIN.name && !external.is_told_entry(options))
            .then(|| format!("the command has no {{entry}}, so it may not have compiled `{name}`").into())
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
        let Judged { mut judgement, code, module, aliases, .. } = judged;
        let found = judgement.verdict.is_fault() && !judgement.oracles.is_empty();
        if let Some(code) = code.filter(|_| self.wants(Oracle::Smt) && module.is_some() && !found) {
            match self.prove_code(code, aliases, share)? {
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
