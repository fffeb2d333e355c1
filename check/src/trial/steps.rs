//! Takes code through the steps. Text cannot be judged by itself, so they go in legs, each from code to code.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use hlslsmith_ir::Module;
use hlslsmith_oracle::{Linked, moved_binding};
use hlslsmith_toolchain::{Job, Tool};

use super::judge::Judged;
use super::{Aliases, Output, Trial};
use crate::target::{Call, Language};
use crate::{Blame, Format, Judgement, Oracle, Step, Text, Verdict};

pub(super) struct Leg {
    /// The steps that ran. The last gave code, or failed.
    pub(super) steps: Range<usize>,
    /// What each of the others wrote.
    pub(super) texts: Vec<Text>,
    pub(super) output: Output,
}

impl Trial<'_> {
    /// The result holds the last code that is valid, with the first fault on the way.
    pub(super) fn pass_on(&self, mut judged: Judged) -> Result<Judged> {
        let (mut index, mut texts) = (0, Vec::new());
        while index < self.target.via.len() {
            // A wrong result goes on only so that the GPU can confirm it.
            let wrong = judged.judgement.verdict == Verdict::WrongResult;
            let Some(code) = judged.code.as_ref().filter(|_| !wrong || self.wants(Oracle::Gpu)) else {
                break;
            };
            let leg = self.leg(index, code)?;
            let aliases = if leg.texts.is_empty() {
                judged.aliases.clone()
            } else {
                Some(self.aliases(&leg, &judged)?)
            };
            let trial = Trial { aliases: aliases.as_ref(), ..*self };
            let mut next = trial.judge(leg.output.clone())?;
            if wrong {
                next.judgement = judged.judgement;
            } else {
                trial.answer_for(&leg, code, &judged, &mut next)?;
                texts.extend(leg.texts);
            }
            (judged, index) = (next, leg.steps.end);
        }
        judged.judgement.texts = texts;
        Ok(judged)
    }

    /// Runs `tool`, which is the step's whole command or a part of it.
    pub(super) fn translate(&self, tool: &Tool, code: &[u8]) -> Result<Output> {
        let format = Format::of(code).context("a step was given no code")?;
        self.run_tool(tool, self.job(&format!("input.{}", format.extension()), code))
    }

    fn leg(&self, first: usize, code: &[u8]) -> Result<Leg> {
        let (target, via) = (self.target, &self.target.via);
        let format = Format::of(code).context("a step was given no code")?;
        let is_readable = via[first].reads.is_none_or(|reads| reads.takes(format));
        ensure!(is_readable, "`--via {}` cannot read the {format} that it is given", via[first].name);
        let mut texts: Vec<Text> = Vec::new();
        loop {
            let index = first + texts.len();
            let (input, suffix) = match texts.last() {
                Some(last) => {
                    (last.text.as_bytes(), target.language_before(index).map_or("txt", Language::extension))
                }
                None => (code, format.extension()),
            };
            let (name, after) = (format!("input.{suffix}"), target.language_before(index + 1));
            let mut job = self.job(&name, input);
            let text_name =
                after.filter(|after| after.is_text()).map(|text| format!("output.{}", text.extension()));
            job.output_name = text_name.as_deref().unwrap_or(job.output_name);
            let Call { tool, profile, .. } = target.step_call(index, self.shader)?;
            let output = self.run_tool(&tool, Job { profile: &profile, ..job })?;
            let may_be_text = index + 1 < via.len() && after.is_none_or(Language::is_text);
            let bytes = output.as_deref().ok().filter(|bytes| may_be_text && Format::of(bytes).is_none());
            let Some(text) = bytes.and_then(|bytes| str::from_utf8(bytes).ok()) else {
                return Ok(Leg { steps: first..index + 1, texts, output });
            };
            texts.push(Text {
                writer: via[index].name.clone(),
                file: target.file_before(index + 1),
                text: text.into(),
            });
        }
    }

    fn link<'a>(&'a self, judged: &'a Judged) -> Option<Linked<'a>> {
        Linked::new(judged.module.as_ref()?, &self.shader.program.interface).ok()
    }

    fn aliases(&self, leg: &Leg, before: &Judged) -> Result<Aliases> {
        let mut aliases = self.link(before).as_ref().map(Aliases::new).unwrap_or_default();
        let last = leg.steps.end - 1;
        if self.target.language_before(last) == Some(Language::Hlsl) {
            let shift = self.target.via[last].compiler.as_ref().and_then(|target| target.buffer_shift());
            let text = aliases.has_varyings().then(|| self.read_hlsl(leg)).transpose()?.and_then(Result::ok);
            aliases.through_hlsl(shift.unwrap_or(0), text.as_ref().map(|text| &text.program.interface));
        }
        Ok(aliases)
    }

    /// Says who is at fault if what the leg made of `code` is.
    fn answer_for(&self, leg: &Leg, code: &[u8], before: &Judged, after: &mut Judged) -> Result<()> {
        let step = &self.target.via[leg.steps.start];
        let judgement = &mut after.judgement;
        if judgement.verdict == Verdict::Rejected
            && step.writes.is_some()
            && let Some(why) = before.module.as_ref().and_then(shared_binding)
        {
            *judgement = Judgement::because(Verdict::Unsupported, why);
        } else if judgement.verdict == Verdict::WrongResult && self.loses_shorts(leg)? {
            let why = "16-bit types through HLSL whose compiler has no `-enable-16bit-types`";
            *judgement = Judgement::because(Verdict::Unsupported, why);
        } else if self.needs_blame(judgement) {
            let trial = self.for_blame(judgement);
            let blame = if leg.texts.is_empty() {
                trial.blame_step(step, code)?
            } else {
                trial.blame_leg(leg, judgement)?
            };
            judgement.blame = Some(after_code(&before.judgement, blame));
        } else if leg.texts.is_empty()
            && let Some((old, new)) = self.link(before).zip(self.link(after))
            && let Some(moved) = moved_binding(&old, &new)
        {
            let failure = Judgement::because(Verdict::InvalidOutput, moved).blaming(step.blame(None));
            *after = Judgement { code: after.code.take(), ..failure }.into();
        }
        Ok(())
    }
}

/// The `blame` of a step whose input got the judgement `before`.
pub(super) fn after_code(before: &Judgement, blame: Blame) -> Blame {
    if before.verdict == Verdict::Unsupported { Blame::CompilerOr(blame.into()) } else { blame }
}

/// HLSL has four kinds of register and Vulkan one kind of binding. No language can say that two resources share one.
fn shared_binding(module: &Module) -> Option<String> {
    module.resources.iter().enumerate().find_map(|(index, one)| {
        let other = module.resources[..index].iter().find(|other| other.descriptor == one.descriptor)?;
        let number = one.descriptor?.number;
        Some(format!(
            "`{}` and `{}` share binding {number}, so they cannot be translated",
            other.name, one.name
        ))
    })
}

/// The blame for `steps`, of which any may be at fault.
pub(super) fn any_of(steps: &[Step]) -> Blame {
    let mut blame = steps[0].blame(None);
    if let Blame::Step { name, .. } = &mut blame {
        let others = steps[1..].iter().filter(|step| step.tool != steps[0].tool);
        others.for_each(|step| *name += &format!(" or {}", step.name));
    }
    blame
}
