//! The outcome of one probe.

use anyhow::Result;

use super::command::Command;
use super::file::Line;
use super::probe::Probe;
use super::qualifier::{Model, Qualifiers};
use super::resource::Name;
use super::runner::Runner;
use super::words::Words;
use crate::shader_test::engine::Trouble;
use crate::shader_test::{Event, Outcome};

/// How far among the probes after one draw we look for another model's value.
const MOST_ALTERNATIVES: usize = 8;

impl Runner<'_> {
    pub(super) fn judge(&mut self, line: usize, probe: &Probe) -> Result<Event> {
        let (width, description) = (probe.expected.values.len(), self.state.description(probe.name)?);
        if let Some(reason) = &description.unsupported {
            return Ok(Event::new(line, Outcome::Skipped, Some(reason.clone())));
        }
        let [mut columns, rows, _] = description.size.map(|side| side as usize);
        if let Name::Bound(_) = probe.name {
            columns = columns * description.channels as usize / width;
        }
        let points = probe.points((columns, rows))?;
        Ok(self.settings.agree(line, |engine, doubt| {
            let texels = self.state.read(probe.name, engine, (&points, probe.layer), width, doubt)?;
            let wrong = texels.iter().zip(&points).find(|(texel, _)| !probe.expected.is_met_by(texel));
            wrong.map_or(Ok(()), |(texel, &point)| Err(Trouble::Fault(probe.expected.contrast(texel, point))))
        }))
    }

    /// Some files record a bug of fxc as `if(sm<6) todo probe`, beside the right value for other models. Such a
    /// probe is skipped if we give that other value.
    pub(super) fn excuse(
        &mut self,
        failure: Event,
        probe: &Probe,
        group: &[Line<'_>],
        model: Model,
    ) -> Result<Event> {
        for line in group.iter().filter(|line| line.number.abs_diff(failure.line) <= MOST_ALTERNATIVES) {
            let mut words = Words(line.text);
            if let Some(condition) = Qualifiers::read(&mut words, model)?.excluded_by
                && let Command::Probe(other) = Command::parse(words)?
                && (other.name, &other.area) == (probe.name, &probe.area)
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
