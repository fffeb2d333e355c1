//! Tells a translator's fault from that of the compiler after it.
//!
//! Where the text between them is HLSL, the reference runs it on the failing inputs, and the code is judged against
//! that. If the code does what the text says, the text is wrong.

use std::sync::Arc;

use anyhow::Result;
use hlslsmith_hlsl::{Case, ErrorKind, Sources};
use hlslsmith_machine::{Contents, Environment, Interface, Precision, Shape, View};

use super::Trial;
use super::steps::{Leg, any_of};
use crate::{Blame, Judgement, Run, Shader, Target, Verdict};

/// Why the reference cannot run a text.
pub(super) struct Unread {
    is_invalid: bool,
    why: String,
}

impl Trial<'_> {
    /// The last step of the leg as a target. Nothing is known of a command.
    fn text_compiler(&self, leg: &Leg) -> Result<Target> {
        let index = leg.steps.end - 1;
        let (entry, stage) =
            (self.target.entry_before(index, self.shader), self.shader.program.interface.stage);
        self.target.via[index].as_target(&entry, stage.into())
    }

    /// Whether 16-bit numbers go through HLSL that has none. A translator then writes minimum precision.
    pub(super) fn loses_shorts(&self, leg: &Leg) -> Result<bool> {
        Ok(self.shader.program.interface.precision == Precision::Short
            && !leg.texts.is_empty()
            && self.target.via[leg.steps.end - 1].compiles_hlsl()
            && !self.text_compiler(leg)?.own_options().has_16_bit_types())
    }

    /// The leg's last text, as its compiler understands it.
    pub(super) fn read_hlsl(&self, leg: &Leg) -> Result<Result<Shader, Unread>> {
        let target = self.text_compiler(leg)?;
        let text = leg.texts.last().expect("the leg has a text");
        let (mut sources, dialect) = (Sources::new(&text.file, &text.text), target.dialect_for(None));
        let case = Case { options: target.own_options(), ..Case::default() };
        let read = case.with_unit(&mut sources, dialect).and_then(|case| Ok((case.check(dialect)?, case)));
        Ok(match read {
            Ok((program, case)) => Ok(Shader::translation(self.shader, sources, case, program)),
            Err(error) => {
                let why = format!("{}:{}: {}", text.file, sources.line(error.span).0, error.message);
                Err(Unread { is_invalid: error.kind == ErrorKind::Invalid, why })
            }
        })
    }

    /// For a leg that has text in it. It may add a note to the `failure`.
    pub(super) fn blame_leg(&self, leg: &Leg, failure: &mut Judgement) -> Result<Blame> {
        let steps = &self.target.via[leg.steps.clone()];
        let (last, translators) = steps.split_last().expect("a leg has a step");
        let is_refusal = failure.verdict == Verdict::Rejected;
        // A translator can make the text exponentially long, so running out of time is no proof.
        if failure.timed_out() {
            return Ok(any_of(steps));
        }
        if leg.output.is_err() && !is_refusal {
            return Ok(last.blame(None));
        }
        if !last.compiles_hlsl() {
            return Ok(any_of(steps));
        }
        let mut text = match self.read_hlsl(leg)? {
            Ok(text) => text,
            Err(Unread { is_invalid: true, .. }) if is_refusal => return Ok(any_of(translators)),
            Err(Unread { why, .. }) => {
                failure.notes.push(format!("the reference cannot run the HLSL: {why}").into());
                return Ok(any_of(steps));
            }
        };
        let Ok(code) = &leg.output else { return Ok(last.blame(None)) };
        let is_failing = |run: &&Run| failure.difference.as_ref().is_none_or(|it| it.inputs == run.inputs);
        for run in self.shader.runs.iter().filter(is_failing) {
            let Some(environment) = self.environment_of(&text.program.interface, &run.environment) else {
                failure.notes.push(String::from("the reference cannot bind the HLSL's resources").into());
                return Ok(any_of(steps));
            };
            let expected = text.source().run_with_bounds(&environment, Some(&self.interrupt()));
            text.runs.push(Run { inputs: run.inputs.clone(), environment, expected });
        }
        let target = self.text_compiler(leg)?;
        let alone =
            Trial { shader: &text, target: &target, aliases: None, ..*self }.judge(Ok(code.clone()))?;
        Ok(match alone.judgement.verdict {
            Verdict::Agree | Verdict::Undefined => {
                let why = text.why_undefined().filter(|_| self.shader.why_undefined().is_none());
                failure.notes.extend(
                    why.map(|why| format!("taken as a source, the HLSL has no result: {why}").into()),
                );
                any_of(translators)
            }
            Verdict::Unsupported => any_of(steps),
            _ => last.blame(None),
        })
    }

    /// The source's environment, as a translation with this interface sees it.
    fn environment_of(&self, text: &Interface, source: &Environment) -> Option<Arc<Environment>> {
        let aliases = self.aliases?;
        let views = text.views().map(|(_, resource, element)| {
            let View(first) = aliases.view(resource, &text.resources)?;
            let contents = source.views.get((first + element) as usize)?;
            Some(match resource.shape {
                // Padding may differ.
                Shape::Constants => {
                    Contents::blank(resource, [1; 3], 1).holding(contents.words.iter().copied())
                }
                _ => contents.clone(),
            })
        });
        let varyings = text.inputs.iter().filter_map(|input| {
            let slot = aliases.input(input)?;
            Some((input.slot, source.varyings.iter().find(|(own, _)| *own == slot)?.1.clone()))
        });
        Some(Arc::new(Environment {
            views: views.collect::<Option<_>>()?,
            varyings: varyings.collect(),
            ..source.clone()
        }))
    }
}
