//! What all checks of a run share: settings, loaded compilers, and the children that run drivers and the solver.

use std::env;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, bail};
use hlslsmith_oracle::smt;
use hlslsmith_toolchain::{Limits, Stop, Tool, Toolchain};

use crate::trial::{Trial, validator};
use crate::worker::Workers;
use crate::{Judgement, Oracle, Shader, Step, Target, Verdict};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    pub limits: Limits,
    /// A program with the commands `worker` and `library` of `hlslsmith`. Without one, drivers and the solver run
    /// in this process, with no limits and no choice of driver, and no compiler is kept loaded.
    pub worker: Option<PathBuf>,
    /// The manifest of the Vulkan driver to use.
    pub driver: Option<PathBuf>,
    /// Part of the name of the Vulkan adapter to use.
    pub adapter: Option<String>,
    /// For the `smt` oracle.
    pub proof: smt::Settings,
    pub stop: Stop,
    /// Where scratch folders go, if not in the system's temporary folder.
    pub scratch: Option<PathBuf>,
}

/// Runs checks, from any number of threads.
pub struct Checker {
    pub settings: Settings,
    pub toolchain: Toolchain,
    pub(crate) drivers: Workers,
    pub(crate) solvers: Workers,
    pub(crate) device: OnceLock<Result<String, String>>,
    /// By the size of a group.
    pub(crate) seatings: std::sync::Mutex<std::collections::HashMap<[u32; 3], crate::trial::Seating>>,
    pub(crate) validator: Option<Tool>,
    /// spirv-opt, for blame.
    pub(crate) optimiser: OnceLock<Option<Step>>,
}

/// How far one check goes.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Effort<'a> {
    pub oracles: &'a [Oracle],
    /// For the compiler and the driver.
    pub limits: Limits,
    /// Runs spirv-val, which costs several times a whole check of `builtin`.
    pub validate: bool,
    /// For each stage that is run apart to find the blame.
    pub(crate) stage_time: Duration,
    /// Finds the stage at fault, which may take more compilations.
    pub blames: bool,
    /// Finding the stage that hangs takes as long again.
    pub blames_hangs: bool,
    /// Runs the commands that a report shows, and not their loaded libraries.
    pub plain: bool,
}

impl Checker {
    pub fn new(settings: Settings) -> Self {
        let scratch = settings.scratch.clone().unwrap_or_else(env::temp_dir);
        Self {
            toolchain: Toolchain::new(settings.worker.clone(), scratch, settings.stop.clone()),
            drivers: Workers::new(settings.worker.clone(), settings.driver.clone()),
            solvers: Workers::new(settings.worker.clone(), None),
            device: OnceLock::new(),
            seatings: Default::default(),
            validator: validator().ok(),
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
        let effort = self.effort(oracles);
        self.confirm(shader, target, effort, self.check_with(shader, target, effort)?)
    }

    pub fn effort<'a>(&self, oracles: &'a [Oracle]) -> Effort<'a> {
        Effort {
            oracles,
            limits: self.settings.limits,
            stage_time: self.settings.limits.time,
            validate: true,
            blames: true,
            blames_hangs: true,
            plain: false,
        }
    }

    /// State can leak from case to case in a loaded library, so [`confirm`](Self::confirm) what is to be reported.
    pub fn check_with(&self, shader: &Shader, target: &Target, effort: Effort<'_>) -> Result<Judgement> {
        Trial::new(self, shader, target, effort).run()
    }

    /// What the plain commands give, where a library may have had a part in `seen`. Their word counts.
    pub fn confirm(
        &self,
        shader: &Shader,
        target: &Target,
        effort: Effort<'_>,
        seen: Judgement,
    ) -> Result<Judgement> {
        if effort.plain || !self.is_doubtful(target, &seen) {
            return Ok(seen);
        }
        let mut plain = self.check_with(shader, target, Effort { plain: true, ..effort })?;
        if plain.verdict != seen.verdict {
            plain
                .notes
                .push(format!("a loaded library gave {}, and the command did not", seen.verdict).into());
        }
        Ok(plain)
    }

    /// Whether a loaded library may have had a part in a failure.
    pub fn is_doubtful(&self, target: &Target, seen: &Judgement) -> bool {
        let validator = self.validator.as_ref().filter(|_| seen.verdict == Verdict::InvalidOutput);
        seen.verdict.is_failure() && target.tools().chain(validator).any(|tool| self.toolchain.is_warm(tool))
    }
}
