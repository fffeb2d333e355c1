//! The order of the stages.

use hlslsmith_hlsl::Span;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_ir::{Module, verify};

use crate::passes::inline;
use crate::passes::unroll::{self, Obstacle};
use crate::{Error, Fault, Options, Pass, faults, limits, lower};

pub const LOWER: &str = "lower";
pub(crate) const INLINE: &str = "inline";
pub(crate) const TPF: &str = "tpf";
pub(crate) const SPIRV: &str = "spirv";

/// Compiles a shader to a simple module.
///
/// `observe` is shown the verified module after each stage, with the stage's name: `lower`, `inline`, then
/// each [`Pass::name`]. A name comes as often as its pass runs.
pub fn optimize(program: &Program, options: &Options, observe: Observer<'_>) -> Result<Module, Error> {
    run(program, options, Some(observe))
}

/// As [`optimize`], but it verifies only the result. So if it fails or panics, only that one can name the stage.
pub fn optimize_quickly(program: &Program, options: &Options) -> Result<Module, Error> {
    run(program, options, None)
}

type Observer<'a> = &'a mut dyn FnMut(&'static str, &Module);

fn run(program: &Program, options: &Options, observe: Option<Observer<'_>>) -> Result<Module, Error> {
    if let Some(refusal) = program.refusals.first() {
        return Err(Error::refusal(&refusal.message, refusal.span));
    }
    let lowered = lower::lower(&faults::in_source(program, &options.faults), options.zero_init)?;
    check_extent(&lowered.module, program.functions[program.entry.function.0].span)?;
    let mut pipeline = Pipeline { module: lowered.module, faults: &options.faults, observe };
    pipeline.stage(LOWER, |_| ())?;
    let labels = pipeline.stage(INLINE, inline::run)?;
    // A planted fault may have spoilt a counter, and must show as wrong code instead of a refusal.
    if !program.dialect.rules().allows_run_time_unroll
        && options.faults.is_empty()
        && let Some((label, obstacle)) = unroll::first_obstacle(&pipeline.module)
    {
        return Err(not_unrolled(obstacle, lowered.loop_spans[&labels.origin(label)]));
    }
    pipeline.finish(&options.passes)
}

fn not_unrolled(obstacle: Obstacle, span: Span) -> Error {
    let trips = limits::UNROLLED_TRIPS;
    match obstacle {
        Obstacle::Trips => Error::refusal(
            &format!("cannot unroll this loop: it is not sure to end in under {trips} trips"),
            span,
        ),
        Obstacle::Size => Error::limit(limits::STATEMENTS, "instructions after unrolling", span),
    }
}

/// Makes a module simple, so that a back end takes it, and changes nothing else.
pub fn simplify(module: Module) -> Result<Module, Error> {
    let mut pipeline = Pipeline { module, faults: &[], observe: Some(&mut |_, _| ()) };
    pipeline.stage("reading", |_| ())?;
    check_extent(&pipeline.module, Span::default())?;
    pipeline.stage(INLINE, inline::run)?;
    pipeline.finish(&[])
}

fn check_extent(module: &Module, span: Span) -> Result<(), Error> {
    let extent = inline::measure(module);
    if extent.statements > limits::STATEMENTS {
        return Err(Error::limit(limits::STATEMENTS, "instructions after inlining", span));
    }
    if extent.nesting > limits::NESTING {
        return Err(Error::limit(limits::NESTING, "levels of nesting after inlining", span));
    }
    Ok(())
}

struct Pipeline<'a, 'o> {
    module: Module,
    faults: &'a [Fault],
    /// With one, each stage is verified.
    observe: Option<Observer<'o>>,
}

fn verify_after(stage: &'static str, module: &Module) -> Result<(), Error> {
    verify(module).map_err(|error| Error::Invalid { stage, message: error.to_string() })
}

impl Pipeline<'_, '_> {
    fn stage<T>(&mut self, stage: &'static str, run: impl FnOnce(&mut Module) -> T) -> Result<T, Error> {
        faults::before(stage, &mut self.module, self.faults);
        let result = run(&mut self.module);
        if let Some(observe) = &mut self.observe {
            verify_after(stage, &self.module)?;
            observe(stage, &self.module);
        }
        Ok(result)
    }

    fn pass(&mut self, pass: Pass) -> Result<(), Error> {
        self.stage(pass.name(), |module| pass.run(module))
    }

    fn finish(mut self, passes: &[Pass]) -> Result<Module, Error> {
        passes.iter().try_for_each(|&pass| self.pass(pass))?;
        if !self.module.is_simple() {
            self.pass(Pass::LowerExits)?;
        }
        if self.observe.is_none() {
            verify_after("optimiser", &self.module)?;
        }
        Ok(self.module)
    }
}
