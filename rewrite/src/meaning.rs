//! What the reference computes for the first draft, to which all later ones are held.
//!
//! Rewrites keep the order of float operations, so even rounded words nearly always have the same bits. Their bounds,
//! which take many runs, are found only where they do not.

use std::sync::OnceLock;

use hlslsmith_hlsl::Inputs;
use hlslsmith_hlsl::typed::Program;
use hlslsmith_machine::{Lane, Observation, Row};
use hlslsmith_reference::{Settings, Source};

use crate::Refusal;

pub(crate) struct Meaning {
    pub(crate) settings: Settings,
    pub(crate) sets: Vec<Inputs>,
    program: Program,
    /// One for each set.
    expected: Vec<Expected>,
}

#[derive(Default)]
struct Expected {
    plain: OnceLock<Observation>,
    bounded: OnceLock<Observation>,
}

fn rows(observation: &Observation) -> impl Iterator<Item = &Row> {
    observation.surfaces.iter().flat_map(|surface| &surface.rows)
}

impl Meaning {
    pub(crate) fn new(program: Program, settings: Settings, sets: Vec<Inputs>) -> Self {
        Self { settings, expected: sets.iter().map(|_| Expected::default()).collect(), sets, program }
    }

    pub(crate) fn admit(&self, program: &Program) -> Result<(), Refusal> {
        let [old, new] = [&self.program, program].map(|program| Source { program, settings: self.settings });
        for (inputs, Expected { plain, bounded }) in self.sets.iter().zip(&self.expected) {
            let environment =
                |source: Source<'_>| source.program.environment(inputs).map_err(|_| Refusal::Interface);
            let (given, actual) = (environment(old)?, new.run(&environment(new)?, None));
            let expected = plain.get_or_init(|| old.run(&given, None));
            let places =
                |it: &Observation| it.surfaces.iter().map(|it| (it.place, it.rows.len())).collect::<Vec<_>>();
            if places(expected) != places(&actual) {
                return Err(Refusal::Interface);
            }
            if actual.coverage(None).compared < expected.coverage(None).compared {
                return Err(Refusal::Vaguer);
            }
            if expected.differences(&actual).next().is_some() {
                return Err(Refusal::Changed);
            }
            let has_moved =
                |old: &Row, new: &Row| old.rounded() != new.rounded() && old.rounded() != Lane::Undefined;
            if !rows(expected).zip(rows(&actual)).any(|(old, new)| has_moved(old, new)) {
                continue;
            }
            let bounded = rows(bounded.get_or_init(|| old.run_with_bounds(&given, None)));
            let mut all = rows(expected).zip(rows(&actual)).zip(bounded);
            match all.find(|((old, new), bounded)| has_moved(old, new) && !bounded.admits(new.rounded())) {
                Some(((_, new), _)) if new.rounded() == Lane::Undefined => return Err(Refusal::Vaguer),
                Some(_) => return Err(Refusal::Changed),
                None => {}
            }
        }
        Ok(())
    }
}
