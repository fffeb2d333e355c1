//! A target's code for a shader that comes with its own inputs and results, as other people's tests do.

use anyhow::Result;
use hlslsmith_hlsl::{self as hlsl, Case, CompileOptions, Sources};
use hlslsmith_ir::Module;
use hlslsmith_toolchain::Job;

use super::{Judged, Trial, builtin};
use crate::target::Compiler;
use crate::{Checker, Effort, Oracle, Shader, Target, Verdict};

/// Valid code that fits its source's interface.
pub struct Code {
    pub bytes: Vec<u8>,
    pub module: Module,
}

/// Why there is no code.
#[derive(Clone, Debug)]
pub enum Unbuilt {
    /// By the in-house compiler.
    Refused(hlsl::Error),
    Judged(Verdict, String),
}

impl Target {
    /// How many pieces of code it makes of a shader.
    pub fn back_ends(&self) -> usize {
        if matches!(&self.compiler, Compiler::Builtin(builtin) if builtin.back_end.is_none()) { 2 } else { 1 }
    }

    /// It is not the in-house compiler.
    pub fn is_external(&self) -> bool {
        matches!(self.compiler, Compiler::External(_))
    }
}

impl Shader {
    /// One with no input sets, and with `options` in place of a header.
    pub fn bare(
        sources: &mut Sources,
        options: &CompileOptions,
        target: &Target,
    ) -> Result<Result<Self, hlsl::Error>> {
        let (options, dialect) = target.reading(options)?;
        let shader = Case { options, ..Case::default() }.with_unit(sources, dialect).and_then(|case| {
            let settings =
                hlslsmith_reference::Settings { zero_init: target.zero_init(), ..Default::default() };
            Ok(Self {
                program: case.check(dialect)?,
                sources: sources.clone(),
                case,
                settings,
                runs: Vec::new(),
            })
        });
        Ok(shader)
    }
}

impl Checker {
    /// The code of each back end for a [bare](Shader::bare) shader, after the target's steps.
    pub fn build(&self, shader: &Shader, target: &Target) -> Result<Vec<Result<Code, Unbuilt>>> {
        let effort =
            Effort { validate: !target.is_in_process(), plain: true, ..self.effort(&[Oracle::Interp]) };
        let trial = Trial::new(self, shader, target, effort);
        let code = |output| {
            Ok(match trial.follow(output)? {
                Judged { code: Some(bytes), module: Some(module), .. } => Ok(Code { bytes, module }),
                Judged { judgement, .. } => Err(match &target.compiler {
                    Compiler::Builtin(own) if judgement.verdict == Verdict::Rejected => {
                        builtin::refusal(shader, own)
                    }
                    _ => None,
                }
                .map_or(
                    Unbuilt::Judged(judgement.verdict, judgement.message.unwrap_or_default()),
                    Unbuilt::Refused,
                )),
            })
        };
        let mut codes: Vec<_> = trial.outputs()?.into_iter().map(code).collect::<Result<_>>()?;
        // A failure before the back ends is one of each.
        if let [Err(failure)] = &codes[..] {
            codes = vec![failure.clone(); target.back_ends()].into_iter().map(Err).collect();
        }
        Ok(codes)
    }

    /// Whether an outside compiler takes a text that the reference does not. `options` name the profile.
    pub fn accepts(&self, text: &str, options: &CompileOptions, target: &Target) -> Result<bool> {
        let (options, dialect) = target.reading(options)?;
        let (Compiler::External(external), Some(profile)) = (&target.compiler, options.profile()) else {
            return Ok(false);
        };
        let call = external.call(&options, crate::target::Needs::plain(profile.stage, dialect))?;
        let text = Case::default().as_one_text(&Sources::new("shader.hlsl", text), &call.unflagged);
        let (input, limits) = (text.as_bytes(), self.settings.limits);
        let (name, output_name, profile) = ("shader.hlsl", "output.spv", &call.profile);
        let job = Job { name, input, output_name, as_files: None, profile, limits, plain: true };
        Ok(self.toolchain.run(&call.tool, job)?.is_ok())
    }
}
