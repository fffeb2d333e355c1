//! The source as something that the machine runs.

use std::sync::Arc;

use hlslsmith_hlsl::Inputs;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_machine::{
    Crowd, Domain, Doubt, Environment, Fill, Interface, Interrupt, Lanes, Launch, Observation, Outcome,
    Subject, observe_with_bounds,
};

use crate::eval::evaluate;
use crate::watch::Watched;
use crate::{Observer, Settings};

#[derive(Clone, Copy)]
pub struct Source<'p> {
    pub program: &'p Program,
    pub settings: Settings,
}

/// What the reference does with one input set.
#[derive(Clone, Debug)]
pub struct Run {
    pub inputs: Inputs,
    pub environment: Arc<Environment>,
    pub expected: Observation,
}

impl Subject for Source<'_> {
    fn interface(&self) -> &Interface {
        &self.program.interface
    }

    fn evaluate<D: Domain>(&self, domain: &mut D) -> Outcome<D> {
        evaluate(self.program, domain, self.settings, None)
    }

    #[inline(never)]
    fn on_lanes(&self, lanes: &mut Lanes) -> Outcome<Lanes> {
        self.evaluate(lanes)
    }

    #[inline(never)]
    fn on_crowd(&self, crowd: &mut Crowd) -> Outcome<Crowd> {
        self.evaluate(crowd)
    }
}

impl Source<'_> {
    /// Every invocation is unfinished if `interrupt` ends it.
    pub fn run(&self, environment: &Arc<Environment>, interrupt: Option<&Interrupt>) -> Observation {
        hlslsmith_machine::observe(
            self,
            environment,
            Launch { interrupt, ..Launch::with_fuel(self.settings.fuel) },
        )
    }

    /// The same, with a bound for each float that may be rounded.
    pub fn run_with_bounds(
        &self,
        environment: &Arc<Environment>,
        interrupt: Option<&Interrupt>,
    ) -> Observation {
        let launch = Launch { interrupt, ..Launch::with_fuel(self.settings.fuel) };
        observe_with_bounds(self, environment, launch, Doubt::Marked)
    }

    pub fn watch(&self, environment: &Arc<Environment>, observer: &mut dyn Observer<Lanes>) -> Observation {
        Launch::with_fuel(self.settings.fuel).run(
            self.interface(),
            environment,
            &mut Watched { source: *self, observer },
        )
    }
}

/// Runs a shader with these words in its first constant buffer, and all else as fill 0 has it.
pub fn run(program: &Program, constants: &[u32], settings: Settings) -> Observation {
    Source { program, settings }
        .run(&Fill::default().environment(&program.interface, constants, None).into(), None)
}
