//! The sections that hold shaders: whether each compiles as its header says, and which are in use.

use std::rc::Rc;

use anyhow::{Result, bail};
use hlslsmith_hlsl::{Dialect, ErrorKind, StageKind};

use super::file::Section;
use super::qualifier::Qualifiers;
use super::runner::Runner;
use super::words::Words;
use crate::shader_test::shader::{Failure, Shader, Text};
use crate::shader_test::{Outcome, Skip};

/// Each header, with its stage or else the feature that it needs.
pub(super) const SHADERS: &[(&str, Result<StageKind, &str>)] = &[
    ("pixel shader", Ok(StageKind::Pixel)),
    ("vertex shader", Ok(StageKind::Vertex)),
    ("compute shader", Ok(StageKind::Compute)),
    ("geometry shader", Err("geometry shaders")),
    ("hull shader", Err("tessellation")),
    ("domain shader", Err("tessellation")),
    ("mesh shader", Err("mesh shaders")),
    ("amplification shader", Err("mesh shaders")),
    ("effect", Err("effects")),
    ("preproc", Err("tests of the preprocessor alone")),
];

type Slot<'a> = Option<Result<Rc<Shader<'a>>, Skip>>;

#[derive(Default)]
pub(super) struct Stages<'a> {
    pub(super) pixel: Slot<'a>,
    pub(super) vertex: Slot<'a>,
    pub(super) compute: Slot<'a>,
}

/// The latest shader of a stage, and the dialect in which it was last read.
pub(super) struct Written<'a> {
    stage: StageKind,
    text: Text<'a>,
    dialect: Option<Dialect>,
}

impl<'a> Stages<'a> {
    fn slot(&mut self, stage: StageKind) -> &mut Slot<'a> {
        match stage {
            StageKind::Pixel => &mut self.pixel,
            StageKind::Vertex => &mut self.vertex,
            StageKind::Compute => &mut self.compute,
        }
    }
}

impl Runner<'_> {
    /// `words` is what follows the `kind` in the header.
    pub(super) fn shader(
        &mut self,
        section: &Section<'_>,
        (kind, stage): (&str, Result<StageKind, &str>),
        mut words: Words<'_>,
    ) -> Result<(Outcome, Option<String>)> {
        let (model, settings) = (self.requirements.model(), self.settings);
        let must_fail = Qualifiers::read(&mut words, model.clone().unwrap_or_default())?.must_fail;
        let unsupported = |feature: &str| {
            Err(Failure::Refused(ErrorKind::Unsupported, format!("unsupported feature: {feature}")))
        };
        let code = section.lines.iter().flat_map(|line| [line.text, "\n"]).collect();
        let text =
            Text { name: self.name, code, numbers: section.lines.iter().map(|line| line.number).collect() };
        let options = self.requirements.options(stage.unwrap_or(StageKind::Pixel), &settings.target);
        let compiled = match (stage, words.word()) {
            (Ok(_), None) => {
                Shader::compile(&text, &options, &self.requirements.reader(&settings.target), settings)?
            }
            (Ok(_), Some(format)) if format.ends_with("hex") => {
                unsupported(&format!("bytecode in a test (`{format}`)"))
            }
            (Ok(_), Some(other)) => bail!("unknown qualifier `{other}`"),
            (Err(feature), _) => unsupported(feature),
        };
        let is_disputed = model.is_ok()
            && matches!(compiled, Err(Failure::Refused(ErrorKind::Invalid, _)))
            && settings.checker.accepts(&text.code, &options, &settings.target)?;
        let mismatch = |why: String| (Outcome::CompileMismatch, Some(why));
        let report = match (compiled.as_ref().map_or_else(Some, Shader::failure), &model) {
            (_, Err(reason)) | (Some(Failure::Refused(ErrorKind::Unsupported, reason)), _) => {
                (Outcome::CompileSkipped, Some(reason.clone()))
            }
            (Some(Failure::Broken(why)), _) => mismatch(why.clone()),
            (None, _) if !must_fail => (Outcome::CompileMatch, None),
            (failure, _) if must_fail && (failure.is_none() || is_disputed) => {
                mismatch("it compiles, but must not".into())
            }
            (Some(Failure::Refused(ErrorKind::Limit, why)), _) if !must_fail => {
                (Outcome::CompileSkipped, Some(why.clone()))
            }
            (Some(Failure::Refused(_, why)), _) if is_disputed => {
                (Outcome::CompileSkipped, Some(format!("only the reference refuses it: {why}")))
            }
            (Some(Failure::Refused(_, why)), _) if !must_fail => {
                mismatch(format!("it must compile, but is refused: {why}"))
            }
            _ => (Outcome::CompileMatch, None),
        };
        self.expected_to_fail = must_fail.then(|| "its shader must not compile".into());
        let shader = compiled.map(Rc::new).map_err(|failure| failure.reason());
        match stage {
            Ok(stage) => {
                *self.state.stages.slot(stage) = Some(shader);
                self.written.retain(|earlier| earlier.stage != stage);
                self.written.push(Written {
                    stage,
                    text,
                    dialect: self.requirements.reader(&settings.target).dialect,
                });
            }
            Err(_) if kind.ends_with("shader") && model.is_ok() => self.state.obstacle = shader.err(),
            Err(_) => {}
        }
        Ok(report)
    }

    /// A shader outlives a `[require]`, which may ask for the models of another compiler.
    pub(super) fn read_again(&mut self) -> Result<()> {
        let reader = self.requirements.reader(&self.settings.target);
        for written in self.written.iter_mut().filter(|it| it.dialect != reader.dialect) {
            let options = self.requirements.options(written.stage, &self.settings.target);
            let compiled = Shader::compile(&written.text, &options, &reader, self.settings)?;
            *self.state.stages.slot(written.stage) =
                Some(compiled.map(Rc::new).map_err(|failure| failure.reason()));
            written.dialect = reader.dialect;
        }
        Ok(())
    }
}
