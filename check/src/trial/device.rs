//! The GPU oracle's part in a check.

use anyhow::{Result, anyhow, bail};
use hlslsmith_compiler::{Options, emit_spirv, simplify};
use hlslsmith_ir::Module;
use hlslsmith_oracle::gpu::{GpuError, Job, admits};
use hlslsmith_oracle::interp::examine;
use hlslsmith_reference::{Coverage, Lane, Run};
use hlslsmith_toolchain::{Ended, Failure, Limits, tidy};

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
        Ok(match self.ask_driver(&code, &job, self.settings.limits)? {
            Ok(Reply::Lanes(lanes)) => Ok(lanes),
            Ok(Reply::Gpu(error)) => Err(error),
            Ok(reply) => bail!("the GPU worker answered {reply:?}"),
            Err(_) => Err(GpuError::Driver("it crashed or hung".into())),
        })
    }

    /// A lost device is believed only if it is lost again, once the worker has opened it anew.
    fn ask_driver(&self, code: &[u8], job: &Job, limits: Limits) -> Result<Result<Reply, Ended>> {
        let ask = || {
            let request = Request::Draw {
                adapter: self.settings.adapter.clone(),
                code: code.to_vec(),
                job: job.clone(),
            };
            self.drivers.ask(request, limits, &self.settings.stop)
        };
        Ok(match ask()? {
            Ok(Reply::Gpu(GpuError::Lost(_))) => match ask()? {
                Ok(Reply::Gpu(GpuError::Lost(why))) => {
                    Ok(Reply::Gpu(GpuError::Driver(format!("the device was lost twice: {why}"))))
                }
                second => second,
            },
            first => first,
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
                let (fewer, all) = (seen.coverage.compared, ours.coverage.compared);
                if fewer < all {
                    ours.notes
                        .push(Note::on(Oracle::Gpu, format!("compared only {fewer} of the {all} words")));
                }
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
        let interrupt = self.interrupt();
        let is_safe = |(inputs, expected): &&(Vec<u32>, Run)| {
            let is_admitted =
                |module| examine(module, inputs, expected, &interrupt).is_some_and(|it| admits(&it.run));
            admits(expected) && module.is_none_or(is_admitted)
        };
        let (runs, unsent): (Vec<_>, Vec<_>) = self.shader.runs.iter().partition(is_safe);
        let mut coverage: Coverage = runs.iter().map(|(_, run)| run.coverage(None)).sum();
        coverage += unsent.iter().map(|(_, run)| run.coverage(None).not_run()).sum();
        if coverage.compared == 0 {
            let why = "no input set is short and defined in every lane by Vulkan's rules";
            return Ok(Judgement::because(Verdict::Unsupported, why));
        }
        let device = self.checker.device()?;
        let job = Job::new(&self.shader.program, runs.iter().map(|(inputs, _)| inputs.clone()).collect());
        let judgement = match self.checker.ask_driver(&code, &job, self.effort.limits)? {
            Ok(Reply::Lanes(lanes)) => {
                let mut pairs = runs.iter().zip(&lanes);
                let difference = pairs
                    .find_map(|((inputs, expected), actual)| compare(self.shader, inputs, expected, actual));
                let verdict = if difference.is_some() { Verdict::WrongResult } else { Verdict::Agree };
                Judgement { difference, coverage, ..Judgement::new(verdict) }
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
