//! Judges one piece of code: reads it back, validates it, and compares its lanes with the reference's.

use anyhow::Result;
use hlslsmith_ir::Module;
use hlslsmith_lift::{ReadError, read_dxil, read_spirv, read_tpf};
use hlslsmith_machine::{Interrupt, Lane, Surface};
use hlslsmith_oracle::{Linked, interface_mismatch, interp, unknown_semantic, wrong_binding};

use super::validator::Validity;
use super::{Aliases, Output, Trial};
use crate::{Difference, Evidence, Format, Judgement, Oracle, Run, Shader, Verdict, patience};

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
        let mut judgement = Judgement { oracles: vec![Oracle::Interp], ..Judgement::new(Verdict::Agree) };
        let (interrupt, mut ran_out) = (self.interrupt(), false);
        for run @ Run { environment, expected, .. } in &shader.runs {
            let needed = expected.any(|fates| fates.judged());
            let actual = needed.then(|| linked.examine(environment, expected, Some(&interrupt)));
            let Some(actual) = actual.filter(|actual| !actual.run.was_interrupted) else {
                judgement.coverage += expected.coverage(None).not_run();
                ran_out |= needed;
                continue;
            };
            judgement.coverage += expected.coverage(Some(&actual.run));
            for (number, lanes) in expected.differences(&actual.run) {
                let surface = &actual.run.surfaces[number];
                record(
                    &mut judgement,
                    difference(shader, run, number, surface.lanes(), lanes),
                    |difference| undefinedness(shader, difference, &actual, surface),
                );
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
fn record(
    judgement: &mut Judgement,
    difference: Difference,
    explain: impl Fn(&Difference) -> Option<String>,
) {
    let endless = difference.lanes.iter().copied().find(|&lane| difference.actual[lane] == Lane::Unfinished);
    let (verdict, lane, message) = match (judgement.verdict, endless) {
        (Verdict::Agree | Verdict::WrongResult, Some(lane)) => {
            (Verdict::Hang, lane, Some("the compiled code does not end".into()))
        }
        (Verdict::Agree, None) => (Verdict::WrongResult, difference.lane, explain(&difference)),
        _ => return,
    };
    (judgement.verdict, judgement.message, judgement.difference) =
        (verdict, message, Some(Difference { lane, ..difference }));
}

/// Says so if the code has no result in the lane that differs, rather than a wrong one.
fn undefinedness(
    shader: &Shader,
    difference: &Difference,
    actual: &interp::Examined,
    surface: &Surface,
) -> Option<String> {
    let lane = difference.lane;
    let blamed =
        |hazard| format!("the compiled code has undefined behaviour that the source does not: {hazard}");
    if let Some(hazard) = actual.hazard(&surface.rows[lane], &shader.program.interface) {
        return Some(blamed(hazard));
    }
    let conflict = actual.conflict(&shader.program.interface).map(blamed);
    let (Lane::Value(expected), Lane::Value(actual)) = (difference.expected[lane], difference.actual[lane])
    else {
        return None;
    };
    let is_unset =
        expected.iter().zip(actual).any(|(expected, actual)| expected.is_some() && actual.is_none());
    is_unset.then(|| {
        conflict.unwrap_or(
            "the compiled code gives an unset value or poison where the source has a result".into(),
        )
    })
}

fn why_nothing(shader: &Shader, judgement: &Judgement) -> String {
    let first = judgement.coverage.skipped_because.keys().next();
    shader
        .why_undefined()
        .unwrap_or_else(|| first.map_or("the source writes nothing".into(), ToString::to_string))
}

/// The surface with this `number` differs in these `lanes`, of which there is at least one.
pub(super) fn difference(
    shader: &Shader,
    run: &Run,
    number: usize,
    actual: Vec<Lane>,
    lanes: Vec<usize>,
) -> Difference {
    let expected = &run.expected.surfaces[number];
    let output = (number > 0).then(|| expected.place.name(&shader.program.interface));
    Difference {
        inputs: run.inputs.clone(),
        output,
        lane: lanes[0],
        expected: expected.lanes(),
        actual,
        lanes,
    }
}
