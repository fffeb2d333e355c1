//! What the reference computes for the first draft, to which all later ones are held.

use std::sync::OnceLock;

use hlslsmith_hlsl::Inputs;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_machine::Observation;
use hlslsmith_reference::{Settings, Source};

use crate::Refusal;

pub(crate) struct Meaning {
    pub(crate) settings: Settings,
    pub(crate) sets: Vec<Inputs>,
    program: Program,
    expected: OnceLock<Vec<Option<Observation>>>,
}

impl Meaning {
    pub(crate) fn new(program: Program, settings: Settings, sets: Vec<Inputs>) -> Self {
        Self { settings, sets, program, expected: OnceLock::new() }
    }

    fn observe(&self, program: &Program, inputs: &Inputs) -> Option<Observation> {
        Some(Source { program, settings: self.settings }.run(&program.environment(inputs).ok()?, None))
    }

    pub(crate) fn admit(&self, program: &Program) -> Result<(), Refusal> {
        let all = || self.sets.iter().map(|inputs| self.observe(&self.program, inputs)).collect();
        for (inputs, expected) in self.sets.iter().zip(self.expected.get_or_init(all)) {
            let (Some(expected), Some(actual)) = (expected, self.observe(program, inputs)) else {
                return Err(Refusal::Interface);
            };
            let places = |it: &Observation| it.surfaces.iter().map(|it| it.place).collect::<Vec<_>>();
            if places(expected) != places(&actual) {
                return Err(Refusal::Interface);
            }
            if actual.coverage(None).compared < expected.coverage(None).compared {
                return Err(Refusal::Vaguer);
            }
            if expected.differences(&actual).next().is_some() {
                return Err(Refusal::Changed);
            }
        }
        Ok(())
    }
}
