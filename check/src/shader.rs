//! A case that is ready to be judged: checked in a dialect, with what the reference computes for it.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use hlslsmith_hlsl::typed::Program;
use hlslsmith_hlsl::{Case, Dialect, Inputs, Sources};
use hlslsmith_machine::{Contents, Coverage, Doubt, Interface, Interrupt, Launch};
use hlslsmith_reduce::Examined;
use hlslsmith_reference::{self as reference, Run, Source};

use crate::search::{Literals, Search};
use crate::target::{Call, External, Needs};
use crate::{Checker, Target, patience};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shader {
    pub sources: Sources,
    pub case: Case,
    pub program: Program,
    pub settings: reference::Settings,
    /// One for each input set.
    pub runs: Vec<Run>,
}

pub fn read_sources(path: &Path) -> Result<Sources> {
    Sources::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// An error in a shader, with its place and its line.
pub(crate) fn located(sources: &Sources, error: &hlslsmith_hlsl::Error) -> anyhow::Error {
    let text = sources.render(error);
    anyhow!(text.strip_prefix("error: ").unwrap_or(&text).to_owned())
}

impl Checker {
    /// As [`Shader::read`], but it searches for input sets if the file states none. A stop ends it, and sets that run past
    /// the time limit are unfinished.
    pub fn read(&self, path: &Path, target: &Target) -> Result<Shader> {
        self.shader(read_sources(path)?, target)
    }

    /// As [`read`](Self::read), for a shader that is no file.
    pub fn read_text(&self, text: &str, target: &Target) -> Result<Shader> {
        self.shader(Sources::new("shader.hlsl", text), target)
    }

    fn shader(&self, sources: Sources, target: &Target) -> Result<Shader> {
        let interrupt = patience::interrupt(&self.settings.stop, self.settings.limits.time);
        let shader = Shader::without_runs(sources, target, reference::Settings::default().fuel)?;
        let Shader { case, program, settings, .. } = &shader;
        let (sets, is_open) = (case.input_sets(program), case.inputs.is_empty());
        let search = Search {
            subject: &shader.source(),
            signature: program.signature(),
            doubt: Doubt::Marked,
            fuel: settings.fuel,
            interrupt: &interrupt,
            literals: if is_open { Literals::of(program) } else { Literals::default() },
        };
        let runs = if is_open { search.improve(sets) } else { search.take(sets) };
        self.settings.stop.check()?;
        Ok(Shader { runs: runs.map_err(|error| located(&shader.sources, &error))?, ..shader })
    }
}

impl Shader {
    /// Reads a file as `target` understands it.
    pub fn read(path: &Path, target: &Target) -> Result<Self> {
        Self::new(read_sources(path)?, target)
    }

    pub fn from_text(text: &str, target: &Target) -> Result<Self> {
        Self::new(Sources::new("shader.hlsl", text), target)
    }

    /// With only one of its input sets, which are counted round and round. A lane that needs more than `fuel` loop trips
    /// is not compared.
    pub fn with_one_set(text: &str, target: &Target, fuel: u64, number: usize) -> Result<Self> {
        let shader = Self::without_runs(Sources::new("shader.hlsl", text), target, fuel)?;
        let sets = shader.case.input_sets(&shader.program);
        let one = sets.get(number % sets.len().max(1)).cloned();
        shader.on(one.into_iter().collect())
    }

    fn new(sources: Sources, target: &Target) -> Result<Self> {
        let shader = Self::without_runs(sources, target, reference::Settings::default().fuel)?;
        let sets = shader.case.input_sets(&shader.program);
        shader.on(sets)
    }

    fn without_runs(mut sources: Sources, target: &Target, fuel: u64) -> Result<Self> {
        let (case, program) = target.read(&mut sources)?;
        Ok(Self::checked(sources, case, program, target, fuel))
    }

    fn checked(sources: Sources, case: Case, program: Program, target: &Target, fuel: u64) -> Self {
        let is_strict = case.options.is_strict();
        let settings = reference::Settings { zero_init: target.zero_init(), is_strict, fuel };
        Self { sources, case, program, settings, runs: Vec::new() }
    }

    /// A candidate of a reduction. Its runs stand unless the reducer had other settings, or too little fuel.
    pub(crate) fn examined(examined: Examined, target: &Target) -> Result<Self> {
        let Examined { sources, case, program, settings, runs, .. } = examined;
        let mut shader = Self::checked(sources, case, program, target, reference::Settings::default().fuel);
        let is_alike = shader.settings == reference::Settings { fuel: shader.settings.fuel, ..settings };
        let complete = |run: Run| {
            if !is_alike || run.expected.any(|fates| fates.unfinished) {
                return shader.run(run.inputs, None);
            }
            let launch = Launch::with_fuel(shader.settings.fuel);
            Ok(Run { expected: run.expected.with_bounds(&shader.source(), &run.environment, launch), ..run })
        };
        shader.runs = runs.into_iter().map(complete).collect::<Result<_>>()?;
        Ok(shader)
    }

    /// A translation of `original`, with no runs yet.
    pub(crate) fn translation(original: &Self, sources: Sources, case: Case, program: Program) -> Self {
        let settings = reference::Settings { zero_init: false, is_strict: false, ..original.settings };
        Self { sources, case, program, settings, runs: Vec::new() }
    }

    fn on(mut self, sets: Vec<Inputs>) -> Result<Self> {
        self.runs = sets.into_iter().map(|inputs| self.run(inputs, None)).collect::<Result<_>>()?;
        Ok(self)
    }

    pub(crate) fn run(&self, inputs: Inputs, interrupt: Option<&Interrupt>) -> Result<Run> {
        let environment =
            self.program.environment(&inputs).map_err(|error| located(&self.sources, &error))?;
        Ok(Run { inputs, expected: self.source().run_with_bounds(&environment, interrupt), environment })
    }

    /// The same shader with one input set in place of its own.
    pub fn with_inputs(&self, inputs: &Inputs) -> Result<Self> {
        let mut shader = self.clone();
        shader.case.pin(vec![inputs.clone()]);
        shader.on(vec![inputs.clone()])
    }

    pub fn source(&self) -> Source<'_> {
        Source { program: &self.program, settings: self.settings }
    }

    /// How `compiler` is run on it.
    pub(crate) fn call(&self, compiler: &External) -> Result<Call> {
        compiler.call(&self.case.options, self.needs())
    }

    /// Whether a result may depend on the other lanes of a quad.
    pub(crate) fn sees_its_quad(&self) -> bool {
        let Interface { teamwork, takes_derivatives, .. } = self.program.interface;
        let has_levels = |run: &Run| run.environment.views.iter().any(Contents::depends_on_level);
        teamwork.has_quads || takes_derivatives && (self.runs.is_empty() || self.runs.iter().any(has_levels))
    }

    pub(crate) fn needs(&self) -> Needs {
        let Program { interface, least_model, discards, .. } = &self.program;
        let teamwork = interface.teamwork;
        Needs {
            model: *least_model,
            // Derivatives alone are older.
            has_waves: teamwork.has_waves || teamwork.has_quads && least_model.major >= 6,
            has_helpers: *discards && self.sees_its_quad(),
            ..Needs::plain(interface.stage.into(), self.dialect())
        }
    }

    pub fn dialect(&self) -> Dialect {
        self.program.dialect
    }

    /// What a device's results on every input set would cover.
    pub(crate) fn coverage(&self) -> Coverage {
        self.runs.iter().map(|run| run.expected.coverage(None)).sum()
    }
}
