//! Judges one piece of code: reads it back, validates it, and compares its lanes with the reference's.

use anyhow::Result;
use hlslsmith_ir::Module;
use hlslsmith_lift::{ReadError, read_dxil, read_spirv, read_tpf};
use hlslsmith_machine::Interrupt;
use hlslsmith_oracle::{Linked, interface_mismatch, unknown_semantic, wrong_binding};

use super::validator::Validity;
use super::{Aliases, Output, Trial};
use crate::confront::confront;
use crate::{Evidence, Format, Judgement, Shader, Verdict, patience};

pub(super) struct Judged {
    pub(super) judgement: Judgement,
    /// Set unless the code is missing, invalid, endless or too slow to interpret.
    pub(super) code: Option<Vec<u8>>,
    /// That code read back, if it could be.
    pub(super) module: Option<Module>,
    /// spirv-val accepted it.
    pub(super) validated: bool,
    /// What it was read with.
    pub(super) aliases: Option<Aliases>,
}

impl From<Judgement> for Judged {
    fn from(judgement: Judgement) -> Self {
        Self { judgement, code: None, module: None, validated: false, aliases: None }
    }
}

pub(crate) fn read_code(code: &[u8], aliases: Option<&Aliases>) -> Result<Module, ReadError> {
    let mut module = match Format::of(code) {
        Some(Format::Tpf) => read_tpf(code),
        Some(Format::Spirv) => read_spirv(code),
        Some(Format::Dxil) => read_dxil(code),
        None => Err(ReadError::Invalid("the output is neither TPF nor SPIR-V nor DXIL".into())),
    }?;
    aliases.map(|aliases| aliases.restore(&mut module)).transpose().map_err(ReadError::Unsupported)?;
    Ok(module)
}

impl Trial<'_> {
    pub(super) fn judge(&self, output: Output) -> Result<Judged> {
        let code = match output {
            Ok(code) => code,
            Err(failure) => return Ok((*failure).into()),
        };
        let invalid = |message: String, evidence: Option<Evidence>, code: Vec<u8>| {
            Ok(Judgement {
                evidence,
                code: Some(code),
                ..Judgement::because(Verdict::InvalidOutput, message)
            }
            .into())
        };
        let module = match read_code(&code, self.aliases) {
            Err(ReadError::Invalid(message)) => return invalid(message, None, code),
            module => module,
        };
        let validity = self.validate(&code)?;
        if let Validity::Invalid(message) = validity {
            return invalid(message, Some(Evidence::SpirvVal), code);
        }
        let mut judgement = match &module {
            Ok(module) => self.interpret(self.shader, module)?,
            Err(ReadError::Unsupported(why) | ReadError::Invalid(why)) => {
                Judgement::because(Verdict::Unsupported, why)
            }
        };
        if let Validity::Unknown(Some(why)) = &validity {
            judgement.notes.push(why.clone().into());
        }
        if judgement.verdict != Verdict::Agree {
            judgement.code = Some(code.clone());
        }
        if module.is_ok()
            && matches!(judgement.verdict, Verdict::Hang | Verdict::InvalidOutput | Verdict::Unsupported)
        {
            return Ok(judgement.into());
        }
        Ok(Judged {
            judgement,
            code: Some(code),
            module: module.ok(),
            validated: validity == Validity::Valid,
            aliases: self.aliases.cloned(),
        })
    }

    /// Ends the interpreter's work on one piece of code.
    pub(super) fn interrupt(&self) -> Interrupt {
        // The short limits of a reduction are for the compiler alone.
        let settings = &self.checker.settings;
        patience::interrupt(&settings.stop, settings.limits.time)
    }

    /// The interpreter's judgement, on every input set.
    pub(super) fn interpret(&self, shader: &Shader, module: &Module) -> Result<Judgement> {
        let linked = match Linked::new(module, &shader.program.interface) {
            Ok(linked) => linked,
            Err(error) => return Ok(Judgement::because(Verdict::Unsupported, error.to_string())),
        };
        let draws = shader.runs.iter().any(|run| run.expected.any(|fates| fates.judged() & !fates.discarded));
        let misbound =
            || wrong_binding(&linked, self.target.buffer_shift().filter(|_| self.aliases.is_none())?);
        let renamed = || unknown_semantic(&linked).filter(|_| self.aliases.is_none());
        if let Some(mismatch) = interface_mismatch(&linked, draws).or_else(misbound).or_else(renamed) {
            return Ok(Judgement::because(Verdict::InvalidOutput, mismatch));
        }
        let mut judgement = confront(&shader.source(), &shader.runs, &linked, &self.interrupt());
        self.checker.settings.stop.check()?;
        if judgement.verdict == Verdict::Undefined {
            judgement.message = shader.why_undefined().or(judgement.message);
        }
        Ok(judgement)
    }
}
