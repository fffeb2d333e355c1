//! A case that is ready to be judged: checked in a dialect, with what the reference computes for it.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use hlslsmith_hlsl::typed::{Program, Slot, Stage};
use hlslsmith_hlsl::{Case, Dialect, Scalar, Sources, check};
use hlslsmith_reference::{self as reference, Coverage, Interrupt, LANES, Lane, Run, default_inputs};

use crate::{Checker, Target, patience};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    pub sources: Sources,
    pub case: Case,
    pub program: Program,
    pub settings: reference::Settings,
    /// Each input set with the reference's run. Empty if there is an [`obstacle`](Self::obstacle).
    pub runs: Vec<(Vec<u32>, Run)>,
}

pub fn read_sources(path: &Path) -> Result<Sources> {
    Sources::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// An error in a shader, with its place and its line.
pub(crate) fn located(sources: &Sources, error: &hlslsmith_hlsl::Error) -> anyhow::Error {
    let text = sources.render(error);
    anyhow!(text.strip_prefix("error: ").unwrap_or(&text).to_owned())
}

/// For a shader that is known to be quick, or where a signal ends the process.
fn never() -> Interrupt {
    Rc::new(|| false)
}

impl Checker {
    /// As [`Shader::read`], but a stop ends it, and input sets that run past the time limit are unfinished.
    pub fn read(&self, path: &Path, target: &Target) -> Result<Shader> {
        self.shader(read_sources(path)?, target)
    }

    /// As [`read`](Self::read), for a shader that is no file.
    pub fn read_text(&self, text: &str, target: &Target) -> Result<Shader> {
        self.shader(Sources::new("shader.hlsl", text), target)
    }

    fn shader(&self, sources: Sources, target: &Target) -> Result<Shader> {
        let interrupt = patience::interrupt(&self.settings.stop, self.settings.limits.time);
        let shader = Shader::new(sources, target, reference::Settings::default().fuel, &interrupt);
        self.settings.stop.check()?;
        shader
    }
}

impl Shader {
    /// Reads a file as `target` understands it.
    pub fn read(path: &Path, target: &Target) -> Result<Self> {
        Self::new(read_sources(path)?, target, reference::Settings::default().fuel, &never())
    }

    pub fn from_text(text: &str, target: &Target) -> Result<Self> {
        Self::with_fuel(text, target, reference::Settings::default().fuel)
    }

    /// A lane that needs more than `fuel` loop trips is not compared.
    pub fn with_fuel(text: &str, target: &Target, fuel: u64) -> Result<Self> {
        Self::new(Sources::new("shader.hlsl", text), target, fuel, &never())
    }

    fn new(mut sources: Sources, target: &Target, fuel: u64, interrupt: &Interrupt) -> Result<Self> {
        let case = Case::parse_as(&mut sources, |own| target.dialect_for(own))
            .map_err(|error| located(&sources, &error))?;
        let program =
            check(&case.unit, target.dialect_for(case.dialect)).map_err(|error| located(&sources, &error))?;
        let settings = reference::Settings { zero_init: target.zero_init(), fuel };
        let inputs = if case.inputs.is_empty() { default_inputs(&program) } else { case.inputs.clone() };
        Ok(Self { sources, case, program, settings, runs: Vec::new() }.on(inputs, interrupt))
    }

    fn on(mut self, inputs: Vec<Vec<u32>>, interrupt: &Interrupt) -> Self {
        let run = |set: Vec<u32>| {
            let run = reference::run_until(&self.program, &set, self.settings, interrupt);
            (set, run)
        };
        self.runs =
            if self.obstacle().is_some() { Vec::new() } else { inputs.into_iter().map(run).collect() };
        self
    }

    /// The same shader with one input set in place of its own.
    pub fn with_inputs(&self, inputs: &[u32]) -> Self {
        let mut shader = self.clone();
        shader.case.inputs = vec![inputs.to_vec()];
        shader.on(vec![inputs.to_vec()], &never())
    }

    pub fn dialect(&self) -> Dialect {
        self.program.dialect
    }

    /// What the reference computes for each input set, with floats rounded as IEEE 754 has it and denormals flushed.
    ///
    /// A lane is a whole value, discarded or undefined. Components that the output lacks are zero.
    pub fn results(&self) -> impl Iterator<Item = (&[u32], Vec<Lane>)> {
        let lane = |run: &Run, index: usize| match run.lanes[index] {
            Lane::Discarded => Lane::Discarded,
            Lane::Undefined if run.inexact >> index & 1 == 0 => Lane::Undefined,
            _ if run.unset >> index & 1 != 0 => Lane::Undefined,
            Lane::Unfinished => Lane::Undefined,
            _ => Lane::Value(run.words[index].map(Some)),
        };
        self.runs
            .iter()
            .map(move |(inputs, run)| (&inputs[..], (0..LANES).map(|index| lane(run, index)).collect()))
    }

    /// Why the shader cannot be run as a case, although it can be compiled.
    pub fn obstacle(&self) -> Option<String> {
        let entry = &self.program.entry;
        match entry.stage {
            Stage::Vertex => Some("a case is a pixel or a compute shader".into()),
            Stage::Pixel => {
                let other = entry.inputs.iter().find(|input| input.slot != Slot::Position);
                other.map(|input| format!("a case has no input {}, only SV_Position", input.semantic))
            }
            Stage::Compute { threads } if threads.iter().product::<u32>() as usize > LANES => {
                Some(format!("a case has at most {LANES} threads"))
            }
            Stage::Compute { .. } => self
                .program
                .buffer()
                .is_some_and(|(_, width)| width != 4)
                .then(|| "a case writes to a RWStructuredBuffer of four components".into()),
        }
    }

    /// The type of the words in a lane.
    pub fn output_type(&self) -> Scalar {
        self.program.output_type()
    }

    /// What a device's results on every input set would cover.
    pub(crate) fn coverage(&self) -> Coverage {
        self.runs.iter().map(|(_, run)| run.coverage(None)).sum()
    }
}
