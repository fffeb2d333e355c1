//! A test's shader with its code, and how each engine runs it.

use std::sync::Arc;

use anyhow::Result;
use hlslsmith_check::{self as check, Code, Target, Unbuilt, Verdict};
use hlslsmith_hlsl::{self as hlsl, CompileOptions, Dialect, ErrorKind, Model, Sources, Span};
use hlslsmith_machine::{Environment, Interface, Lanes, Launch, Observation, Stage, Written, observe};
use hlslsmith_oracle::Linked;
use hlslsmith_reference::{Observer, Source};

use super::engine::{Doubt, Engine, Trouble};
use super::{Settings, device};

/// The loop trips that 64 invocations may take in the source.
const FUEL: u64 = 1 << 20;

pub(super) struct Shader<'a> {
    settings: &'a Settings,
    source: check::Shader,
    /// For each back end.
    pub(super) codes: Vec<Result<Code, Failure>>,
}

/// Why there is no shader, or no code.
#[derive(Clone)]
pub(super) enum Failure {
    Refused(ErrorKind, String),
    /// A bug in the compiler.
    Broken(String),
}

/// Some lines of a test's file.
pub(super) struct Text<'a> {
    /// The test's file, beside which `#include` looks.
    pub(super) name: &'a str,
    pub(super) code: String,
    /// The number in that file of each line.
    pub(super) numbers: Vec<usize>,
}

pub(crate) fn is_dxc(dialect: Dialect) -> bool {
    dialect.nearest_model(Model::OLDEST) >= Model::new(6, 0)
}

impl Failure {
    pub(super) fn reason(&self) -> String {
        let (Self::Refused(_, why) | Self::Broken(why)) = self;
        why.clone()
    }
}

impl<'a> Shader<'a> {
    /// An error means that the compiler could not be run.
    pub(super) fn compile(
        text: &Text<'_>,
        options: &CompileOptions,
        target: &Target,
        settings: &'a Settings,
    ) -> Result<Result<Self, Failure>> {
        let mut sources = Sources::new(text.name, text.code.clone());
        let source = check::Shader::bare(&mut sources, options, target)?;
        let locate = |error: hlsl::Error| {
            let is_here = error.span != Span::default() && (error.span.start as usize) < sources.text().len();
            let line = text.numbers.get(sources.line(error.span).0 - 1).filter(|_| is_here);
            let place = line.map_or(String::new(), |line| format!(" (line {line})"));
            Failure::Refused(error.kind, format!("{error}{place}"))
        };
        let mut source = match source {
            Ok(source) => source,
            Err(error) => return Ok(Err(locate(error))),
        };
        source.settings.fuel = FUEL;
        let explain = |unbuilt| match unbuilt {
            Unbuilt::Refused(error) => locate(error),
            Unbuilt::Judged(Verdict::Rejected, why) => Failure::Refused(ErrorKind::Invalid, why),
            Unbuilt::Judged(verdict, why) if verdict.is_fault() => {
                Failure::Broken(format!("{verdict}: {why}"))
            }
            Unbuilt::Judged(_, why) => Failure::Refused(ErrorKind::Unsupported, why),
        };
        let codes =
            settings.checker.build(&source, target)?.into_iter().map(|code| code.map_err(explain)).collect();
        Ok(Ok(Self { settings, source, codes }))
    }

    /// The first reason why a back end gave no code. A bug goes before a refusal, and what only one lacks is no reason.
    pub(super) fn failure(&self) -> Option<&Failure> {
        let has_code = self.codes.iter().any(Result::is_ok);
        self.codes
            .iter()
            .filter_map(|code| code.as_ref().err())
            .filter(|it| !(has_code && matches!(it, Failure::Refused(ErrorKind::Unsupported, _))))
            .min_by_key(|it| !matches!(it, Failure::Broken(_)))
    }

    pub(super) fn interface(&self) -> &Interface {
        &self.source.program.interface
    }

    pub(super) fn run(
        &self,
        engine: Engine,
        environment: Environment,
        doubt: &mut Option<Doubt>,
    ) -> Result<Written, Trouble> {
        let wave = self.interface().teamwork.allowed_sizes().next().unwrap_or(environment.wave);
        let environment = Arc::new(Environment { wave, ..environment });
        let number = match engine {
            Engine::Reference => return self.refer(&environment, doubt),
            Engine::Code(number) => number,
            Engine::Gpu => self.codes.len() - 1,
        };
        let code = self.codes[number].as_ref().map_err(|failure| Trouble::Skip(failure.reason()))?;
        let linked =
            Linked::new(&code.module, self.interface()).map_err(|error| Trouble::Skip(error.to_string()))?;
        if engine == Engine::Gpu && self.interface().stage != Stage::Vertex {
            return device::run(&self.settings.checker, &self.source, code, &linked, &environment);
        }
        // Code runs out of fuel only if it takes far longer than its source.
        let run = observe(&linked, &environment, Launch::with_fuel(8 * FUEL));
        ended(&run).ok_or_else(|| Trouble::Fault("does not end".into()))
    }

    fn refer(&self, environment: &Arc<Environment>, doubt: &mut Option<Doubt>) -> Result<Written, Trouble> {
        let mut first = FirstDoubt { lanes: 0, reason: None };
        let run = Source::watch(&self.source.source(), environment, &mut first);
        *doubt = doubt.or(first.reason.map(Doubt::Undefined)).or(run.has_raced.then_some(Doubt::Race));
        ended(&run).ok_or_else(|| Trouble::Skip(format!("the shader does not end within {FUEL} loop trips")))
    }
}

fn ended(run: &Observation) -> Option<Written> {
    (!run.any(|fates| fates.unfinished)).then(|| run.into())
}

struct FirstDoubt {
    lanes: u64,
    reason: Option<&'static str>,
}

impl Observer<Lanes> for FirstDoubt {
    fn start(&mut self, _: u32, lanes: u64) {
        self.lanes = lanes;
    }

    fn undefined(&mut self, _: Span, reason: &'static str, lanes: u64) {
        self.reason = self.reason.or((lanes & self.lanes != 0).then_some(reason));
    }
}
