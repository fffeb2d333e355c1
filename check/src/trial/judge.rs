//! Judges one piece of code: reads it back, validates it, and compares its lanes with the reference's.

use anyhow::Result;
use hlslsmith_ir::Module;
use hlslsmith_oracle::{ReadError, interp, read_spirv, read_tpf};
use hlslsmith_reference::{Lane, Run};

use super::validator::Validity;
use super::{Output, Trial};
use crate::{Difference, Evidence, Format, Judgement, Oracle, Shader, Verdict};

pub(super) struct Judged {
    pub(super) judgement: Judgement,
    /// Set unless the code is missing, invalid or endless.
    pub(super) code: Option<Vec<u8>>,
    /// That code read back, if it could be.
    pub(super) module: Option<Module>,
    /// spirv-val accepted it.
    pub(super) validated: bool,
}

impl From<Judgement> for Judged {
    fn from(judgement: Judgement) -> Self {
        Self { judgement, code: None, module: None, validated: false }
    }
}

pub(crate) fn read_code(code: &[u8]) -> Result<Module, ReadError> {
    match Format::of(code) {
        Some(Format::Tpf) => read_tpf(code),
        Some(Format::Spirv) => read_spirv(code),
        None => Err(ReadError::Invalid("the output is neither TPF nor SPIR-V".into())),
    }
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
        let module = match read_code(&code) {
            Err(ReadError::Invalid(message)) => return invalid(message, None, code),
            module => module,
        };
        let validity = self.validate(&code)?;
        if let Validity::Invalid(message) = validity {
            return invalid(message, Some(Evidence::SpirvVal), code);
        }
        let mut judgement = match &module {
            Ok(module) => interpret(self.shader, module),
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
        if judgement.verdict == Verdict::Hang {
            return Ok(judgement.into());
        }
        Ok(Judged {
            judgement,
            code: Some(code),
            module: module.ok(),
            validated: validity == Validity::Valid,
        })
    }
}

/// The interpreter's judgement, on every input set.
pub(super) fn interpret(shader: &Shader, module: &Module) -> Judgement {
    if !shader.is_comparable() {
        let why = shader.why_undefined().unwrap_or_else(|| "every output is unset or may be rounded".into());
        return Judgement::because(Verdict::Undefined, why);
    }
    if interp::source_stage(module.stage) != shader.program.entry.stage {
        return Judgement::because(
            Verdict::Unsupported,
            "the code is not for the shader's stage or group size",
        );
    }
    let differences =
        shader.runs.iter().filter(|(_, expected)| expected.judged() != 0).filter_map(|(inputs, expected)| {
            compare(shader, inputs, expected, &interp::run_like(module, inputs, expected).lanes)
        });
    let mut judgement = Judgement { oracles: vec![Oracle::Interp], ..Judgement::new(Verdict::Agree) };
    if shader.program.entry.outputs.len() > 1 {
        judgement.notes.push("only render target 0 is compared".to_owned().into());
    }
    for difference in differences {
        // Any endless lane counts, since such code must not reach a driver.
        let endless = difference.lanes.iter().find(|&&lane| difference.actual[lane] == Lane::Unfinished);
        if let Some(&lane) = endless {
            judgement.message = Some("the compiled code does not end".into());
            (judgement.verdict, judgement.difference) =
                (Verdict::Hang, Some(Difference { lane, ..difference }));
            break;
        } else if judgement.difference.is_none() {
            (judgement.verdict, judgement.difference) = (Verdict::WrongResult, Some(difference));
        }
    }
    judgement
}

pub(super) fn compare(
    shader: &Shader,
    inputs: &[u32],
    expected: &Run,
    actual: &[Lane],
) -> Option<Difference> {
    let is_float = shader.output_type().is_float();
    let agrees = |lane: usize| expected.lanes[lane].admits(actual[lane], is_float);
    let lanes: Vec<usize> = (0..expected.lanes.len()).filter(|&lane| !agrees(lane)).collect();
    Some(Difference {
        lane: *lanes.first()?,
        inputs: inputs.to_vec(),
        expected: expected.lanes.to_vec(),
        actual: actual.to_vec(),
        lanes,
    })
}
