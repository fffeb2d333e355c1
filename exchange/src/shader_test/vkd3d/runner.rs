//! Takes the sections in order. Shaders, uniforms and resources stay until they are replaced.

use anyhow::{Context, Result, bail};

use super::command::Command;
use super::file::{Line, Section};
use super::qualifier::{Model, Qualifiers, Requirements};
use super::resource::{Description, Name};
use super::stages::{SHADERS, Written};
use super::state::State;
use super::vertices::{Element, Vertices};
use super::words::Words;
use crate::shader_test::{Event, Outcome, Settings, Skip};

pub(super) struct Runner<'a> {
    pub(super) name: &'a str,
    pub(super) settings: &'a Settings,
    pub(super) requirements: Requirements,
    /// Why the latest shader's tests are not run.
    pub(super) expected_to_fail: Option<Skip>,
    pub(super) written: Vec<Written<'a>>,
    pub(super) state: State<'a>,
    pub(super) events: Vec<Event>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(name: &'a str, settings: &'a Settings) -> Self {
        let (requirements, state) = (Requirements::new(&settings.target), State::new(settings));
        Self {
            name,
            settings,
            requirements,
            expected_to_fail: None,
            written: Vec::new(),
            state,
            events: Vec::new(),
        }
    }

    pub(super) fn section(&mut self, section: &Section<'_>) -> Result<()> {
        let (name, mut words) = (self.name, Words(section.header.text));
        let header = || section.header.place(name);
        let each_line = |take: &mut dyn FnMut(&str) -> Result<()>| {
            section.lines.iter().try_for_each(|line| take(line.text).with_context(|| line.place(name)))
        };
        if words.eat("require") {
            self.requirements = Requirements::new(&self.settings.target);
            each_line(&mut |line| self.requirements.add(line))?;
        } else if words.eat("test") {
            self.read_again()?;
            self.test(&section.lines)?;
        } else if let Some(kind) = words.one_of(SHADERS) {
            self.requirements.use_lowest();
            for is_first in [true, false] {
                if is_first || self.expected_to_fail.is_some() && self.requirements.rise(words.0) {
                    let (outcome, message) =
                        self.shader(section, kind, Words(words.0)).with_context(header)?;
                    self.events.push(Event::new(section.header.number, outcome, message));
                }
            }
        } else if let Some(resource) = Name::parse(&mut words).with_context(header)? {
            let mut description = Description::default();
            each_line(&mut |line| description.add(line))?;
            if self.requirements.model().is_ok() {
                self.state.bind(resource, description);
            }
        } else if words.eat("input layout") {
            self.state.vertices.layout.clear();
            each_line(&mut |line| {
                Element::parse(line).map(|element| self.state.vertices.layout.push(element))
            })?;
        } else if words.eat("descriptors") {
            self.requirements.lack("unsupported feature: `[descriptors]` sections".into());
        } else {
            bail!("{}: unknown section; an attribute in a shader must be indented", header());
        }
        Ok(())
    }

    fn test(&mut self, lines: &[Line<'_>]) -> Result<()> {
        let model =
            self.requirements.model().and_then(|model| self.expected_to_fail.clone().map_or(Ok(model), Err));
        for group in lines.chunk_by(|a, b| is_probe(a) && is_probe(b)) {
            for line in group {
                match &model {
                    Ok(model) => self.line(*line, group, *model).with_context(|| line.place(self.name))?,
                    Err(reason) => self.skip(*line, reason.clone()),
                }
            }
        }
        Ok(())
    }

    fn skip(&mut self, line: Line<'_>, reason: Skip) {
        self.events.extend(is_probe(&line).then(|| Event::new(line.number, Outcome::Skipped, Some(reason))));
    }

    /// `group` holds the probes that stand together with `line`.
    fn line(&mut self, line: Line<'_>, group: &[Line<'_>], model: Model) -> Result<()> {
        let mut words = Words(line.text);
        let qualifiers = Qualifiers::read(&mut words, model)?;
        if let Some(condition) = qualifiers.excluded_by {
            self.skip(line, format!("it is only for {condition}"));
            return Ok(());
        }
        match Command::parse(words)? {
            Command::Uniform(buffer, offset, words) => self.state.set_uniforms(buffer, offset, &words),
            Command::DrawQuad => self.state.draw(Ok(Vertices::quad())),
            Command::Draw(call) => self.state.draw(call.map(|call| (self.state.vertices.clone(), call))),
            Command::Dispatch(groups) => self.state.dispatch(groups),
            Command::Clear(name, values) => self.state.clear(name, values)?,
            Command::Copy(from, to) => self.state.copy(from, to)?,
            Command::Depth(comparison) => self.state.comparison = comparison,
            Command::Probe(probe) => {
                let mut event = self.judge(line.number, &probe)?;
                // A value that is stated for several models may hold only at the lowest.
                let is_doubtful = qualifiers.is_todo || self.requirements.has_risen();
                if event.outcome == Outcome::Failed && is_doubtful && qualifiers.is_conditional {
                    event = self.excuse(event, &probe, group, model)?;
                }
                self.events.push(event);
            }
            Command::Ignored => {}
            Command::PipelineState(reason) => {
                self.state.draw(Err(reason.clone()));
                self.state.obstacle = Some(reason);
            }
        }
        Ok(())
    }
}

fn is_probe(line: &Line<'_>) -> bool {
    let mut words = Words(line.text);
    Qualifiers::read(&mut words, Model::default()).is_ok() && words.eat("probe")
}
