//! One check: compile a shader, judge the code, and find the stage at fault.
//!
//! The output of the compiler and of each later step is validated and interpreted, so the first stage that is
//! wrong gets the verdict. The interpreter runs whichever oracles are named, because it keeps endless loops from
//! a driver and a compiler's fault from being blamed on one.

mod blame;
mod builtin;
mod device;
mod external;
mod judge;
pub(crate) mod message;
mod prove;
mod validator;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, bail};
use hlslsmith_oracle::smt::{self, Proof};
use tempfile::TempDir;

use crate::process::Limits;
use crate::target::Compiler;
use crate::worker::Pool;
use crate::{Format, Judgement, Oracle, Shader, Step, Stop, Target, Verdict};
pub(crate) use builtin::disassemble;
pub use builtin::{Emit, compile};
use judge::Judged;
#[cfg(feature = "smt")]
pub(crate) use judge::read_code;
pub use prove::Proving;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    pub limits: Limits,
    /// A program that calls [`serve`](crate::serve), such as `hlslsmith`. Without one, drivers and the solver run
    /// in this process, with no limits and no choice of driver.
    pub worker: Option<PathBuf>,
    /// The manifest of the Vulkan driver to use.
    pub driver: Option<PathBuf>,
    /// Part of the name of the Vulkan adapter to use.
    pub adapter: Option<String>,
    /// For the `smt` oracle.
    pub proof: smt::Settings,
    pub stop: Stop,
    /// Where scratch folders go, if not in the system's temporary folder.
    pub(crate) scratch: Option<PathBuf>,
}

/// Runs checks, from any number of threads.
pub struct Checker {
    pub(crate) settings: Settings,
    drivers: Pool,
    /// For the solver and naga.
    libraries: Pool,
    device: OnceLock<Result<String, String>>,
    validator: Option<PathBuf>,
    /// spirv-opt, for blame.
    optimiser: OnceLock<Option<Step>>,
}

/// How far one check goes.
#[derive(Clone, Copy)]
pub(crate) struct Effort<'a> {
    pub(crate) oracles: &'a [Oracle],
    /// For the compiler and the driver.
    pub(crate) limits: Limits,
    /// Runs spirv-val, which costs several times a whole check of `builtin`.
    pub(crate) validate: bool,
}

/// A check in progress.
struct Trial<'a> {
    checker: &'a Checker,
    shader: &'a Shader,
    target: &'a Target,
    effort: Effort<'a>,
    scratch: OnceCell<TempDir>,
}

/// Code, or why there is none.
type Output = Result<Vec<u8>, Box<Judgement>>;

impl Checker {
    pub fn new(settings: Settings) -> Self {
        Self {
            drivers: Pool::new(settings.worker.clone(), settings.driver.clone()),
            libraries: Pool::new(settings.worker.clone(), None),
            device: OnceLock::new(),
            validator: which::which("spirv-val").ok(),
            optimiser: OnceLock::new(),
            settings,
        }
    }

    /// Fails, with the reason, unless `oracle` can run here.
    pub fn require(&self, oracle: Oracle) -> Result<()> {
        match oracle {
            Oracle::Gpu => self.device().map(drop),
            Oracle::Smt if !cfg!(feature = "smt") => bail!("this build lacks the feature `smt`"),
            Oracle::Smt | Oracle::Interp => Ok(()),
        }
    }

    /// An error means that the check could not be made. What the target does wrong is a judgement.
    pub fn check(&self, shader: &Shader, target: &Target, oracles: &[Oracle]) -> Result<Judgement> {
        self.check_with(shader, target, self.effort(oracles))
    }

    pub(crate) fn effort<'a>(&self, oracles: &'a [Oracle]) -> Effort<'a> {
        Effort { oracles, limits: self.settings.limits, validate: true }
    }

    pub(crate) fn check_with(
        &self,
        shader: &Shader,
        target: &Target,
        effort: Effort<'_>,
    ) -> Result<Judgement> {
        let trial = Trial::new(self, shader, target, effort);
        let outputs = trial.outputs()?;
        let share = outputs.len();
        let mut all: Option<Judgement> = None;
        for output in outputs {
            let emitted = output.as_deref().ok().and_then(Format::of);
            let judgement = trial.consult(trial.follow(output)?, share)?;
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
}

/// Of two back ends without a fault.
fn combine(a: Judgement, b: Judgement) -> Judgement {
    let (mut worse, other) = if a.verdict <= b.verdict { (a, b) } else { (b, a) };
    worse.oracles.retain(|oracle| other.oracles.contains(oracle));
    worse.notes.extend(other.notes);
    worse.notes.dedup();
    worse
}

impl<'a> Trial<'a> {
    fn new(checker: &'a Checker, shader: &'a Shader, target: &'a Target, effort: Effort<'a>) -> Self {
        Self { checker, shader, target, effort, scratch: OnceCell::new() }
    }

    /// One for each back end under test.
    fn outputs(&self) -> Result<Vec<Output>> {
        Ok(match &self.target.compiler {
            Compiler::Builtin(builtin) => builtin::outputs(self.shader, builtin),
            Compiler::External(external) => vec![self.compile(external, &external.tool)?],
            Compiler::Function(function) => vec![function.compile(self.shader)],
        })
    }

    /// Takes the compiler's output through the steps. The result holds the last code that is valid, with the
    /// first fault on the way.
    fn follow(&self, output: Output) -> Result<Judged> {
        let mut judged = self.judge(output)?;
        if judged.judgement.verdict.is_fault() || judged.judgement.verdict == Verdict::Rejected {
            judged.judgement.blame = Some(self.blame_compiler(&judged.judgement)?);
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
            } else if next.judgement.verdict.is_fault() || next.judgement.verdict == Verdict::Rejected {
                next.judgement.blame = Some(self.blame_step(step, code, &judged.judgement)?);
            }
            judged = next;
        }
        Ok(judged)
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
                (Proof::Unknown { reason }, _) => judgement.notes.push(format!("smt: {reason}")),
                _ if judgement.verdict == Verdict::Agree => judgement.oracles.push(Oracle::Smt),
                _ => {}
            }
        }
        if judgement.oracles.is_empty() {
            judgement.oracles = interpreted;
        }
        Ok(judgement)
    }
}
