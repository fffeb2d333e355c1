//! Judges one piece of code: reads it back, validates it, and compares its lanes with the reference's.

use anyhow::Result;
use hlslsmith_ir::Module;
use hlslsmith_oracle::{ReadError, interface_mismatch, interp, read_spirv, read_tpf, wrong_binding};
use hlslsmith_reference::{Interrupt, Lane, Run};

use super::validator::Validity;
use super::{Output, Trial};
use crate::target::Compiler;
use crate::{Difference, Evidence, Format, Judgement, Oracle, Shader, Verdict, patience};

pub(super) struct Judged {
    pub(super) judgement: Judgement,
    /// Set unless the code is missing, invalid, endless or too slow to interpret.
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
        if let Some(obstacle) = shader.obstacle() {
            return Ok(Judgement::because(Verdict::Undefined, obstacle));
        }
        let draws =
            shader.runs.iter().any(|(_, run)| run.lanes.iter().any(|lane| matches!(lane, Lane::Value(_))));
        let misbound = || match &self.target.compiler {
            Compiler::External(external) => wrong_binding(&shader.program, module, external.buffer_shift?),
            Compiler::Builtin(_) => None,
        };
        if let Some(mismatch) = interface_mismatch(&shader.program, module, draws).or_else(misbound) {
            return Ok(Judgement::because(Verdict::InvalidOutput, mismatch));
        }
        let mut judgement = Judgement { oracles: vec![Oracle::Interp], ..Judgement::new(Verdict::Agree) };
        let (interrupt, mut ran_out) = (self.interrupt(), false);
        for (inputs, expected) in &shader.runs {
            let needed = expected.judged() != 0;
            let Some(actual) =
                needed.then(|| interp::examine(module, inputs, expected, &interrupt)).flatten()
            else {
                judgement.coverage += expected.coverage(None).not_run();
                ran_out |= needed;
                continue;
            };
            judgement.coverage += expected.coverage(Some(&actual.run));
            if let Some(difference) = compare(shader, inputs, expected, &actual.run.lanes) {
                record(&mut judgement, difference, &actual);
            }
        }
        self.checker.settings.stop.check()?;
        let (verdict, why) = match judgement.verdict {
            Verdict::Agree if ran_out => {
                (Verdict::Unsupported, "the code could not be interpreted within the time limit".into())
            }
            Verdict::Agree if judgement.coverage.compared == 0 => {
                (Verdict::Undefined, why_nothing(shader, &judgement))
            }
            _ => return Ok(judgement),
        };
        Ok(Judgement { coverage: judgement.coverage, ..Judgement::because(verdict, why) })
    }
}

/// Keeps the first difference. An endless lane goes before any other, since such code must not reach a driver.
fn record(judgement: &mut Judgement, difference: Difference, actual: &interp::Examined) {
    let endless = difference.lanes.iter().copied().find(|&lane| difference.actual[lane] == Lane::Unfinished);
    let (verdict, lane, message) = match (judgement.verdict, endless) {
        (Verdict::Agree | Verdict::WrongResult, Some(lane)) => {
            (Verdict::Hang, lane, Some("the compiled code does not end".into()))
        }
        (Verdict::Agree, None) => (Verdict::WrongResult, difference.lane, undefinedness(&difference, actual)),
        _ => return,
    };
    (judgement.verdict, judgement.message, judgement.difference) =
        (verdict, message, Some(Difference { lane, ..difference }));
}

/// Says so if the code has no result in the lane that differs, rather than a wrong one.
fn undefinedness(difference: &Difference, actual: &interp::Examined) -> Option<String> {
    let lane = difference.lane;
    if let Some(hazard) = actual.hazard(lane) {
        return Some(format!("the compiled code has undefined behaviour that the source does not: {hazard}"));
    }
    let (Lane::Value(expected), Lane::Value(actual)) = (difference.expected[lane], difference.actual[lane])
    else {
        return None;
    };
    let is_unset =
        expected.iter().zip(actual).any(|(expected, actual)| expected.is_some() && actual.is_none());
    is_unset.then(|| "the compiled code gives an unset value or poison where the source has a result".into())
}

fn why_nothing(shader: &Shader, judgement: &Judgement) -> String {
    let first = judgement.coverage.skipped_because.keys().next();
    shader
        .why_undefined()
        .unwrap_or_else(|| first.map_or("the source writes nothing".into(), ToString::to_string))
}

pub(super) fn compare(
    shader: &Shader,
    inputs: &[u32],
    expected: &Run,
    actual: &[Lane],
) -> Option<Difference> {
    let lanes: Vec<usize> = expected.differences(actual, shader.output_type().is_float()).collect();
    Some(Difference {
        lane: *lanes.first()?,
        inputs: inputs.to_vec(),
        expected: expected.lanes.to_vec(),
        actual: actual.to_vec(),
        lanes,
    })
}
