//! Takes the sections in order. Shaders, uniforms and resources stay until they are replaced.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use hlslsmith_hlsl::{ErrorKind, StageKind};

use super::command::Command;
use super::compute::{Buffer, Dispatch};
use super::draw::Draw;
use super::file::{Line, Section};
use super::qualifier::{Model, Qualifiers, Requirements};
use super::resource::{Binding, Description};
use super::shader::{Failure, Shader};
use super::target::Target;
use super::words::Words;
use super::{Event, Outcome, Settings, Skip};

const SHADERS: &[(&str, Option<StageKind>)] = &[
    ("pixel shader", Some(StageKind::Pixel)),
    ("vertex shader", Some(StageKind::Vertex)),
    ("compute shader", Some(StageKind::Compute)),
    ("geometry shader", None),
    ("hull shader", None),
    ("domain shader", None),
    ("effect", None),
    ("preproc", None),
];

/// Sections that matter only to shaders or draws that are skipped anyway.
const IGNORED: &[&str] =
    &["srv", "texture", "buffer", "sampler", "vb", "vertex buffer", "input layout", "descriptors"];

/// vkd3d fills the gaps between uniforms with this.
const GAP: u32 = 0x7f7f_7f7f;

type Slot = Option<Result<Rc<Shader>, Skip>>;

pub(super) struct Runner<'a> {
    name: &'a str,
    pub(super) settings: &'a Settings<'a>,
    requirements: Requirements,
    pixel: Slot,
    vertex: Slot,
    compute: Slot,
    /// Why the latest shader's tests are not run.
    expected_to_fail: Option<Skip>,
    /// A part of the pipeline that we lack is in use.
    obstacle: Option<Skip>,
    uniforms: Vec<u32>,
    pub(super) targets: BTreeMap<usize, Target>,
    pub(super) buffers: BTreeMap<usize, Buffer>,
    pub(super) events: Vec<Event>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(name: &'a str, settings: &'a Settings<'a>) -> Self {
        Self {
            name,
            settings,
            requirements: Requirements::new(settings.dialect),
            pixel: None,
            vertex: None,
            compute: None,
            expected_to_fail: None,
            obstacle: None,
            uniforms: Vec::new(),
            targets: BTreeMap::from([(0, Target::new(0, Description::default()))]),
            buffers: BTreeMap::new(),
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
            self.requirements = Requirements::new(self.settings.dialect);
            each_line(&mut |line| self.requirements.add(line))?;
        } else if words.eat("test") {
            self.test(&section.lines)?;
        } else if let Some((kind, stage)) = words.one_of(SHADERS) {
            let (outcome, message) = self.shader(section, kind, stage, words).with_context(header)?;
            self.events.push(Event::new(section.header.number, outcome, message));
        } else if let Some(binding) = Binding::parse(&mut words).with_context(header)? {
            let mut description = Description::default();
            each_line(&mut |line| description.add(line))?;
            match binding {
                _ if self.requirements.model().is_err() => {}
                Binding::Target(slot) => drop(self.targets.insert(slot, Target::new(slot, description))),
                Binding::Buffer(slot) => drop(self.buffers.insert(slot, Buffer::new(description))),
                Binding::Depth => self.obstacle = Some("depth buffers are not supported".into()),
            }
        } else if !IGNORED.iter().any(|ignored| words.eat(ignored)) {
            bail!("{}: unknown section; an attribute in a shader must be indented", header());
        }
        Ok(())
    }

    fn shader(
        &mut self,
        section: &Section<'_>,
        kind: &str,
        stage: Option<StageKind>,
        mut words: Words<'_>,
    ) -> Result<(Outcome, Option<String>)> {
        let model = self.requirements.model();
        let must_fail = Qualifiers::read(&mut words, model.clone().unwrap_or_default())?.must_fail;
        let unsupported = |message| Err(Failure::Refused(ErrorKind::Unsupported, message));
        let compiled = match (stage, words.word()) {
            (Some(stage), None) => Shader::compile(self.name, section, stage, self.settings),
            (Some(_), Some(format)) if format.ends_with("hex") => {
                unsupported(format!("`{format}` is not supported"))
            }
            (Some(_), Some(other)) => bail!("unknown qualifier `{other}`"),
            (None, _) => unsupported(format!("`[{kind}]` sections are not supported")),
        };
        let report = match (&compiled, &model) {
            (_, Err(reason)) | (Err(Failure::Refused(ErrorKind::Unsupported, reason)), _) => {
                (Outcome::CompileSkipped, Some(reason.clone()))
            }
            (Err(Failure::Broken(why)), _) => (Outcome::CompileMismatch, Some(why.clone())),
            (Ok(_), _) if must_fail => (Outcome::CompileMismatch, Some("it compiles, but must not".into())),
            (Err(Failure::Refused(ErrorKind::Limit, why)), _) if !must_fail => {
                (Outcome::CompileSkipped, Some(why.clone()))
            }
            (Err(Failure::Refused(_, why)), _) if !must_fail => {
                (Outcome::CompileMismatch, Some(format!("it must compile, but is refused: {why}")))
            }
            _ => (Outcome::CompileMatch, None),
        };
        self.expected_to_fail = must_fail.then(|| "its shader must not compile".into());
        let shader = compiled.map(Rc::new).map_err(|(Failure::Refused(_, why) | Failure::Broken(why))| why);
        match stage {
            Some(StageKind::Pixel) => self.pixel = Some(shader),
            Some(StageKind::Vertex) => self.vertex = Some(shader),
            Some(StageKind::Compute) => self.compute = Some(shader),
            None if kind.ends_with("shader") && model.is_ok() => self.obstacle = shader.err(),
            None => {}
        }
        Ok(report)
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
            Command::Uniform(offset, words) => {
                let length = self.uniforms.len().max(offset + words.len()).next_multiple_of(4);
                self.uniforms.resize(length, GAP);
                self.uniforms[offset..][..words.len()].copy_from_slice(&words);
            }
            Command::DrawQuad => self.draw(self.quad()),
            Command::OtherDraw(reason) => self.draw(Err(reason)),
            Command::Dispatch(groups) => self.dispatch(groups),
            Command::Clear(slot, colour) => {
                self.targets.get_mut(&slot).context("no such target")?.clear(colour)
            }
            Command::Probe(probe) => {
                let mut event = self.judge(line.number, &probe)?;
                if event.outcome == Outcome::Failed && qualifiers.is_todo && qualifiers.is_conditional {
                    event = self.excuse(event, &probe, group, model)?;
                }
                self.events.push(event);
            }
            Command::Ignored => {}
            Command::PipelineState(reason) => {
                self.draw(Err(reason.clone()));
                self.obstacle = Some(reason);
            }
        }
        Ok(())
    }

    fn quad(&self) -> Result<Rc<Draw>, Skip> {
        let pixel = self.pixel.clone().ok_or("there is no pixel shader")??;
        let draw = Draw { vertex: self.vertex.clone().transpose()?, pixel, uniforms: self.uniforms.clone() };
        self.obstacle.clone().map_or(Ok(Rc::new(draw)), Err)
    }

    fn draw(&mut self, draw: Result<Rc<Draw>, Skip>) {
        if let Err(reason) = &draw {
            self.buffers.values_mut().for_each(|buffer| buffer.spoil(reason));
        }
        self.targets.values_mut().for_each(|target| target.layers.push(draw.clone()));
    }

    fn dispatch(&mut self, groups: [u32; 3]) {
        match self.compute.clone().unwrap_or_else(|| Err("there is no compute shader".into())) {
            Ok(shader) => {
                let dispatch = Dispatch { shader, uniforms: self.uniforms.clone(), groups };
                if let Some(buffer) = dispatch.register().and_then(|register| self.buffers.get_mut(&register))
                {
                    buffer.dispatch(dispatch);
                }
            }
            Err(reason) => self.buffers.values_mut().for_each(|buffer| buffer.spoil(&reason)),
        }
    }
}

fn is_probe(line: &Line<'_>) -> bool {
    let mut words = Words(line.text);
    Qualifiers::read(&mut words, Model::default()).is_ok() && words.eat("probe")
}
