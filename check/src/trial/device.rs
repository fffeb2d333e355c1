//! The GPU oracle's part in a check.

use anyhow::{Result, anyhow, bail};
use hlslsmith_compiler::{Options, emit_spirv, simplify};
use hlslsmith_ir::Module;
use hlslsmith_oracle::gpu::{GpuError, Job, admits};
use hlslsmith_oracle::interp::run_like;
use hlslsmith_reference::Lane;
use hlslsmith_toolchain::{Failure, tidy};

use super::judge::{Judged, compare};
use super::{Trial, builtin};
use crate::worker::{Reply, Request};
use crate::{Blame, Checker, Format, Judgement, Note, Oracle, Verdict};

/// The bytes, and the module if they could be read.
type Spirv = (Vec<u8>, Option<Module>);

impl Checker {
    /// The name of the Vulkan device that checks use, or why there is none.
    pub fn device(&self) -> Result<String> {
        let open = || {
            let names = self.names(Request::Open { adapter: self.settings.adapter.clone() });
            names.map(|names| names.concat()).map_err(|error| error.to_string())
        };
        self.device.get_or_init(open).clone().map_err(|why| anyhow!(why))
    }

    /// Every Vulkan device.
    pub fn adapters(&self) -> Result<Vec<String>> {
        self.names(Request::Adapters)
    }

    /// Runs code that is known to be safe. A crash or a hang is a failure of the driver.
    pub fn run_job(&self, code: Vec<u8>, job: Job) -> Result<Result<Vec<Vec<Lane>>, GpuError>> {
        let request = Request::Draw { adapter: self.settings.adapter.clone(), code, job };
        Ok(match self.drivers.ask(request, self.settings.limits, &self.settings.stop)? {
            Ok(Reply::Lanes(lanes)) => Ok(lanes),
            Ok(Reply::Gpu(error)) => Err(error),
            Ok(reply) => bail!("the GPU worker answered {reply:?}"),
            Err(_) => Err(GpuError::Driver("it crashed or hung".into())),
        })
    }

    fn names(&self, request: Request) -> Result<Vec<String>> {
        match self.drivers.ask(request, Default::default(), &self.settings.stop)? {
            Ok(Reply::Names(names)) => Ok(names),
            Ok(Reply::Gpu(error)) => Err(error.into()),
            _ => bail!("the Vulkan driver crashed or hung while it was being opened"),
        }
    }
}

impl Trial<'_> {
    pub(super) fn consult_device(&self, judged: &mut Judged) -> Result<()> {
        let mut seen = match self.spirv_for(judged)? {
            Ok((code, module)) => self.draw(code, module.as_ref())?,
            Err(why) => Judgement::because(Verdict::Unsupported, why),
        };
        if seen.verdict.is_fault() && judged.code.as_deref().and_then(Format::of) == Some(Format::Tpf) {
            let step = "the commands end in TPF, and the driver was given hlslsmith's own translation of it to SPIR-V";
            seen.notes.push(Note::on(Oracle::Gpu, step));
        }
        let ours = &mut judged.judgement;
        match (ours.verdict, seen.verdict) {
            (Verdict::Agree, Verdict::Agree) | (Verdict::WrongResult, Verdict::WrongResult) => {
                ours.oracles.push(Oracle::Gpu);
            }
            (Verdict::Agree | Verdict::WrongResult, Verdict::Unsupported) => {
                ours.notes.extend(seen.message.map(|why| Note::on(Oracle::Gpu, why)));
            }
            (Verdict::WrongResult, verdict) => {
                ours.notes.push(Note::on(Oracle::Gpu, format!("its own verdict is {verdict}")))
            }
            (Verdict::Agree, _) => *ours = seen.blaming(Blame::Driver),
            (Verdict::Unsupported, Verdict::Agree) => *ours = seen,
            // Without the interpreter, nothing tells the two apart.
            (Verdict::Unsupported, verdict) if verdict.is_fault() => {
                *ours = seen.blaming(Blame::CompilerOr(Blame::Driver.into()))
            }
            _ => {}
        }
        Ok(())
    }

    /// SPIR-V that is safe to give to a driver, or why there is none.
    fn spirv_for(&self, judged: &Judged) -> Result<Result<Spirv, String>> {
        let (Some(code), module) = (&judged.code, &judged.module) else { return Ok(Err(String::new())) };
        Ok(match (Format::of(code), module) {
            (Some(Format::Spirv), module) if module.is_some() || judged.validated => {
                Ok((code.clone(), module.clone()))
            }
            (Some(Format::Tpf), Some(module)) => {
                let translate = || emit_spirv(&simplify(module.clone())?, &Options::default());
                let translated = self.judge(builtin::guard(Blame::Compiler, translate))?;
                let faithful = translated.judgement.verdict == judged.judgement.verdict;
                match translated.code.filter(|_| faithful) {
                    Some(code) => Ok((code, translated.module)),
                    None => {
                        Err(format!("our own translation of the TPF gave {}", translated.judgement.verdict))
                    }
                }
            }
            _ => Err(String::new()),
        })
    }

    /// The device's own judgement. It is `unsupported` if the device was not asked.
    fn draw(&self, code: Vec<u8>, module: Option<&Module>) -> Result<Judgement> {
        let safe = self.shader.runs.iter().filter(|(inputs, expected)| {
            admits(expected) && module.is_none_or(|module| admits(&run_like(module, inputs, expected)))
        });
        let runs: Vec<_> = safe.collect();
        if runs.is_empty() || !self.shader.is_comparable() {
            let why = "no input set is short and defined in every lane by Vulkan's rules";
            return Ok(Judgement::because(Verdict::Unsupported, why));
        }
        let device = self.checker.device()?;
        let job = Job::new(&self.shader.program, runs.iter().map(|(inputs, _)| inputs.clone()).collect());
        let settings = &self.checker.settings;
        let request = Request::Draw { adapter: settings.adapter.clone(), code: code.clone(), job };
        let judgement = match self.checker.drivers.ask(request, self.effort.limits, &settings.stop)? {
            Ok(Reply::Lanes(lanes)) => {
                let mut pairs = runs.iter().zip(&lanes);
                let difference = pairs
                    .find_map(|((inputs, expected), actual)| compare(self.shader, inputs, expected, actual));
                let verdict = if difference.is_some() { Verdict::WrongResult } else { Verdict::Agree };
                Judgement { difference, ..Judgement::new(verdict) }
            }
            Ok(Reply::Gpu(GpuError::Unsupported(why))) => Judgement::because(Verdict::Unsupported, why),
            Ok(Reply::Gpu(GpuError::Driver(why))) => Judgement::because(Verdict::Crash, tidy(&why)),
            Ok(Reply::Gpu(error)) => return Err(error.into()),
            Ok(reply) => bail!("the GPU worker answered {reply:?}"),
            Err(ended) => Failure::of_death(ended, self.effort.limits).into(),
        };
        Ok(Judgement { oracles: vec![Oracle::Gpu], device: Some(device), code: Some(code), ..judgement })
    }
}
