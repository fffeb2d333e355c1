//! The GPU oracle's part in a check.

use std::borrow::Cow;

use anyhow::{Result, anyhow, bail};
use hlslsmith_compiler::{Options, emit_spirv, simplify};
use hlslsmith_hlsl::Inputs;
use hlslsmith_ir::Module;
use hlslsmith_machine::{
    Coverage, Doubt, Interface, Launch, Observation, Resource, Shape, Stage, observe_with_bounds,
};
use hlslsmith_oracle::Linked;
use hlslsmith_oracle::gpu::{self, GpuError, Job, Objection, Readback, objection};
use hlslsmith_toolchain::{Ended, Failure, Limits, tidy};

use super::judge::{Judged, read_code};
use super::{Trial, builtin};
use crate::worker::{Reply, Request};
use crate::{Blame, Checker, Difference, Format, Judgement, Note, Oracle, Run, Shader, Verdict};

/// The bytes, and the module if they could be read.
type Spirv = (Vec<u8>, Option<Module>);

impl Shader {
    /// Its SPIR-V as a driver gets it.
    pub fn for_device(&self, code: &[u8]) -> Result<gpu::Shader, GpuError> {
        let (module, interface) = (read_code(code, None).ok(), &self.program.interface);
        let linked = module.as_ref().and_then(|module| Linked::new(module, interface).ok());
        gpu::Shader::new(code, interface, linked.as_ref())
    }
}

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
    pub fn run_job(&self, job: &Job) -> Result<Result<Vec<Readback>, GpuError>> {
        Ok(match self.ask_driver(job, self.settings.limits)? {
            Ok(Reply::Written(written)) => Ok(written),
            Ok(Reply::Gpu(error)) => Err(error),
            Ok(reply) => bail!("the GPU worker answered {reply:?}"),
            Err(_) => Err(GpuError::Driver("it crashed or hung".into())),
        })
    }

    /// A lost device is believed only if it is lost again, once the worker has opened it anew.
    fn ask_driver(&self, job: &Job, limits: Limits) -> Result<Result<Reply, Ended>> {
        let ask = || {
            let request = Request::Draw { adapter: self.settings.adapter.clone(), job: job.clone() };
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
        let format = judged.code.as_deref().and_then(Format::of).filter(|&format| format != Format::Spirv);
        if let Some(format) = format.filter(|_| seen.verdict.is_fault()) {
            let step = format!(
                "the commands end in {format}, and the driver was given hlslsmith's own translation of it to SPIR-V"
            );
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
            (Some(format), Some(module)) => {
                let translate = || emit_spirv(&simplify(module.clone())?, &Options::default());
                let translated = self.judge(builtin::guard(Blame::Compiler, translate))?;
                let faithful = translated.judgement.verdict == judged.judgement.verdict;
                match translated.code.filter(|_| faithful) {
                    Some(code) => Ok((code, translated.module)),
                    None => Err(format!(
                        "our own translation of the {format} gave {}",
                        translated.judgement.verdict
                    )),
                }
            }
            _ => Err(String::new()),
        })
    }

    /// The shader's runs with the device's own size of wave, or why it has none.
    fn runs_for_device(&self, linked: Option<&Linked<'_>>) -> Result<Result<Cow<'_, [Run]>, String>> {
        let Interface { stage, teamwork, .. } = self.shader.program.interface;
        let has_points = self.shader.program.interface.inputs.iter().any(|it| it.slot.is_filled());
        if stage == Stage::Pixel && has_points && self.shader.sees_its_quad() {
            return Ok(Err("quads beside interpolated inputs, for which each pixel is drawn alone".into()));
        }
        let (linked, threads) = match (teamwork.feature(), linked, stage) {
            (Some(feature), None, _) => {
                return Ok(Err(format!(
                    "nothing says what Vulkan promises of {feature} in code that cannot be read"
                )));
            }
            (_, Some(linked), Stage::Compute { threads }) if teamwork.has_waves || teamwork.has_quads => {
                (linked, threads)
            }
            _ if teamwork.has_waves => {
                return Ok(Err(
                    "wave operations outside a compute shader, where the device makes up its own waves"
                        .into(),
                ));
            }
            _ => return Ok(Ok(Cow::Borrowed(&self.shader.runs))),
        };
        let wave = match self.checker.seating(threads)? {
            Ok(wave) if teamwork.allowed_sizes().any(|size| size == wave) => wave,
            Ok(wave) => {
                return Ok(Err(format!("the shader does not allow the device's waves of {wave} lanes")));
            }
            Err(why) => return Ok(Err(why)),
        };
        let (interrupt, mut runs) = (self.interrupt(), Vec::<Run>::new());
        for given in &self.shader.runs {
            let inputs = Inputs { wave: Some(wave), ..given.inputs.clone() };
            if runs.iter().any(|run| run.inputs == inputs) {
                continue;
            }
            let run = self.shader.run(inputs, Some(&interrupt))?;
            // Where only this size of wave shows the compiler's fault, the driver must not get the blame.
            let is_judged = self.shader.runs.iter().any(|own| own.environment == run.environment);
            let is_right = || {
                let (expected, actual) =
                    linked.confront(&self.shader.source(), &run.environment, &run.expected, Some(&interrupt));
                expected.differences(&actual.run).next().is_none()
            };
            if is_judged || is_right() {
                runs.push(run);
            }
        }
        Ok(Ok(Cow::Owned(runs)))
    }

    /// The run that a device is held to.
    fn with_coarse_filters<'r>(&self, run: &'r Run) -> Cow<'r, Run> {
        if !run.expected.has_blended {
            return Cow::Borrowed(run);
        }
        let interrupt = self.interrupt();
        let launch = Launch { interrupt: Some(&interrupt), ..Launch::with_fuel(self.shader.settings.fuel) };
        let expected = observe_with_bounds(&self.shader.source(), &run.environment, launch, Doubt::Filtered);
        Cow::Owned(Run { expected, ..run.clone() })
    }

    /// Where a device gave what rounding does not explain.
    fn difference(&self, run: &Run, linked: Option<&Linked<'_>>, actual: &Observation) -> Option<Difference> {
        let (Run { inputs, environment, expected }, interrupt) = (run, self.interrupt());
        expected.differences(actual).next()?;
        let mut refined = expected.refined(&self.shader.source(), environment, Some(&interrupt));
        if let (Some(refined), Some(linked)) = (&mut refined, linked) {
            refined.allow_for(linked, environment, actual, Some(&interrupt));
        }
        let expected = refined.as_ref().unwrap_or(expected);
        let first = expected.differences(actual).next()?;
        Some(Difference::new(&self.shader.program.interface, inputs, (expected, actual), first))
    }

    /// The device's own judgement. It is `unsupported` if the device was not asked.
    fn draw(&self, code: Vec<u8>, module: Option<&Module>) -> Result<Judgement> {
        let (interrupt, interface) = (self.interrupt(), &self.shader.program.interface);
        let linked = module.and_then(|module| Linked::new(module, interface).ok());
        // Only a reader can tell how code lays out structures and numbers varyings.
        let is_plain = |it: &Resource| it.shape != Shape::Structured || matches!(it.element.len(), 1 | 2 | 4);
        let has_varyings = interface.inputs.iter().chain(&interface.outputs).any(|it| it.slot.is_filled());
        if linked.is_none() && (has_varyings || !interface.resources.iter().all(is_plain)) {
            let why = "code that cannot be read may place its structures and varyings in any way";
            return Ok(Judgement::because(Verdict::Unsupported, why));
        }
        let own_runs = match self.runs_for_device(linked.as_ref())? {
            Ok(runs) => runs,
            Err(why) => return Ok(Judgement::because(Verdict::Unsupported, why)),
        };
        let (mut runs, mut coverage, mut first_objection) = (Vec::new(), Coverage::default(), None);
        let own_runs: Vec<_> = own_runs.iter().map(|run| self.with_coarse_filters(run)).collect();
        for run in &own_runs {
            let Run { environment, expected, .. } = &**run;
            let to_code =
                || objection(&linked.as_ref()?.examine(environment, expected, Some(&interrupt)).run);
            if let Some(objection) = objection(expected).or_else(to_code) {
                first_objection.get_or_insert(objection);
                coverage += expected.coverage(None).not_run();
            } else {
                runs.push(run);
                coverage += expected.coverage(None);
            }
        }
        if coverage.compared == 0 {
            let mut why = first_objection.unwrap_or(Objection::Open).to_string();
            why.extend(
                interface
                    .teamwork
                    .feature()
                    .map(|feature| format!(", which promise less of {feature}"))
                    .filter(|_| first_objection == Some(Objection::Open)),
            );
            return Ok(Judgement::because(Verdict::Unsupported, why));
        }
        let device = self.checker.device()?;
        let environments = runs.iter().map(|run| (*run.environment).clone()).collect();
        let reply = match gpu::Shader::new(&code, interface, linked.as_ref()) {
            Ok(shader) => self.checker.ask_driver(&Job { shader, environments }, self.effort.limits)?,
            Err(error) => Ok(Reply::Gpu(error)),
        };
        let judgement = match reply {
            Ok(Reply::Written(written)) => {
                let difference = runs.iter().zip(&written).find_map(|(run, written)| {
                    self.difference(run, linked.as_ref(), &written.observation(interface, &run.environment))
                });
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
