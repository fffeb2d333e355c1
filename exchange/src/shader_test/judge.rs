//! The outcome of one probe.

use anyhow::{Context, Result};

use super::command::Command;
use super::file::Line;
use super::probe::{Point, Probe, Seen, Texel, Trouble};
use super::qualifier::{Model, Qualifiers};
use super::resource::Binding;
use super::runner::Runner;
use super::shader::Engine;
use super::words::Words;
use super::{Event, Outcome, device};

/// How far among the probes after one draw we look for another model's value.
const MOST_ALTERNATIVES: usize = 8;

impl Runner<'_> {
    pub(super) fn judge(&self, line: usize, probe: &Probe) -> Result<Event> {
        let width = probe.expected.values.len();
        let skipped = |reason: &str| Ok(Event::new(line, Outcome::Skipped, Some(reason.into())));
        let gpu = self.settings.gpu;
        let agreed = match probe.binding {
            Binding::Depth => return skipped("depth buffers are not supported"),
            Binding::Target(slot) => {
                let target = self.targets.get(&slot).context("no such target")?;
                if let Some(reason) = &target.description.unsupported {
                    return skipped(reason);
                }
                let points = probe.points(target.size())?;
                agree(probe, &points, |engine| target.read(engine, &points)).map(|seen| {
                    let options = &self.settings.options;
                    let sample = |gpu| device::sample_target(gpu, options, target, &points, &seen.texels);
                    gpu.map(|gpu| seen.doubt.map_or_else(|| sample(gpu), undefined))
                })
            }
            Binding::Buffer(slot) => {
                let buffer = self.buffers.get(&slot).context("no such buffer")?;
                let points =
                    buffer.length().map_or(Ok(Vec::new()), |length| probe.points((length / width, 1)))?;
                agree(probe, &points, |engine| buffer.read(engine, &points, width)).map(|seen| {
                    let sample = |gpu| device::sample_buffer(gpu, buffer, &points, width);
                    gpu.map(|gpu| seen.doubt.map_or_else(|| sample(gpu), undefined))
                })
            }
        };
        let passed = Event::new(line, Outcome::Passed, None);
        let failed = |what: String| Event::new(line, Outcome::Failed, Some(what));
        Ok(match agreed {
            Err(Trouble::Skip(reason)) => return skipped(&reason),
            Err(Trouble::Fault(what)) => failed(what),
            Ok(None) => passed,
            Ok(Some(sample)) => match sample?.and_then(|sample| meets(probe, sample)) {
                Ok(()) => Event { on_gpu: true, ..passed },
                Err(Trouble::Skip(reason)) => {
                    Event { message: Some(format!("not on the GPU: {reason}")), ..passed }
                }
                Err(Trouble::Fault(what)) => failed(format!("the GPU {what}")),
            },
        })
    }

    /// Some files record a bug of fxc as `if(sm<6) todo probe`, beside the right value for other models. Such a
    /// probe is skipped if we give that other value.
    pub(super) fn excuse(
        &self,
        failure: Event,
        probe: &Probe,
        group: &[Line<'_>],
        model: Model,
    ) -> Result<Event> {
        for line in group.iter().filter(|line| line.number.abs_diff(failure.line) <= MOST_ALTERNATIVES) {
            let mut words = Words(line.text);
            if let Some(condition) = Qualifiers::read(&mut words, model)?.excluded_by
                && let Command::Probe(other) = Command::parse(words)?
                && (other.binding, &other.area) == (probe.binding, &probe.area)
                && self.judge(line.number, &other)?.outcome == Outcome::Passed
            {
                let reason = format!(
                    "it records a quirk that vkd3d does not share; we give the value for {condition}"
                );
                return Ok(Event::new(failure.line, Outcome::Skipped, Some(reason)));
            }
        }
        Ok(failure)
    }
}

fn undefined(doubt: &str) -> Result<device::Sample> {
    Ok(Err(Trouble::Skip(format!("the result is undefined: {doubt}"))))
}

fn meets(probe: &Probe, texels: impl IntoIterator<Item = (Point, Texel)>) -> Result<(), Trouble> {
    match texels.into_iter().find(|(_, texel)| !probe.expected.is_met_by(texel)) {
        Some((point, texel)) => Err(Trouble::Fault(probe.expected.contrast(&texel, point))),
        None => Ok(()),
    }
}

/// What the reference sees, if every engine gives the expected value. What the dialect leaves open cannot fail.
fn agree(
    probe: &Probe,
    points: &[Point],
    read: impl Fn(Engine) -> Result<Seen, Trouble>,
) -> Result<Seen, Trouble> {
    let reference = read(Engine::Reference)?;
    for engine in Engine::ALL {
        let seen = if engine == Engine::Reference { Ok(reference.clone()) } else { read(engine) };
        let result = seen.and_then(|seen| meets(probe, points.iter().copied().zip(seen.texels)));
        if let Err(Trouble::Fault(what)) = result {
            return Err(match reference.doubt {
                Some(doubt) => Trouble::Skip(format!("the result is undefined: {doubt}")),
                None => Trouble::Fault(format!("{} {what}", engine.name())),
            });
        }
        result?;
    }
    Ok(reference)
}
