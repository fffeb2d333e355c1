//! Runs both sides on concrete lanes. No counterexample is reported on the solver's word alone.

use std::sync::Arc;

use hlslsmith_machine::{Environment, Lane, Row, Slot, View};

use super::miter::{Floats, Pair};
use super::term::{Input, Witness};

/// The source's trips on a trial, which should cost little.
pub(super) const TRIAL_FUEL: u64 = 2_000;
const REPLAY_FUEL: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Replay {
    Differs,
    Agrees,
    /// No lane of the source ends with a result that a proof would compare.
    Unjudged,
}

impl Pair<'_> {
    /// What `witness` may stand for, with the simplest to write first: its first constant buffer, and then all of it.
    pub(super) fn environments(&self, witness: &Witness) -> Vec<Arc<Environment>> {
        let (mut environment, has_constants) =
            (self.environment.clone(), !self.interface.constants().is_empty());
        if has_constants {
            environment.views[0].words.fill(0);
        }
        let (first, rest): (Witness, Witness) = witness
            .iter()
            .partition(|(input, _)| has_constants && matches!(input, Input::Word { view: View(0), .. }));
        let mut environments = Vec::new();
        for part in [first, rest] {
            part.into_iter().for_each(|(input, bits)| self.put(&mut environment, input, bits));
            environments.push(Arc::new(environment.clone()));
        }
        environments.dedup();
        environments
    }

    fn put(&self, environment: &mut Environment, input: Input, bits: u32) {
        match input {
            Input::Word { view, address } => {
                environment.views[view.0 as usize]
                    .words
                    .get_mut(address)
                    .into_iter()
                    .for_each(|word| *word = bits);
            }
            Input::Varying { slot, component, lane } => {
                let stage = self.interface.stage;
                let value = |lane| std::array::from_fn(|k| environment.input(stage, slot, k, lane));
                let mut values: Vec<[u32; 4]> =
                    (0..environment.invocations(stage) as u32).map(value).collect();
                let bits = if slot == Slot::FrontFace && bits != 0 { u32::MAX } else { bits };
                values.get_mut(lane).into_iter().for_each(|value| value[component] = bits);
                environment.varyings.retain(|(own, _)| *own != slot);
                environment.varyings.push((slot, values));
            }
        }
    }

    pub(super) fn trial(&self, environment: &Arc<Environment>) -> Replay {
        self.compare(environment, TRIAL_FUEL)
    }

    pub(super) fn replay(&self, environment: &Arc<Environment>) -> Replay {
        self.compare(environment, REPLAY_FUEL)
    }

    fn compare(&self, environment: &Arc<Environment>, fuel: u64) -> Replay {
        let expected = self.source.lead(environment, fuel);
        if expected.differences(&self.code.follow(environment, &expected)).next().is_some() {
            return Replay::Differs;
        }
        let is_exact = |row: &Row| {
            row.writers().next().is_some()
                && (row.lane() == Lane::Discarded
                    || matches!(row.lane(), Lane::Value(words) if words != [None; 4]))
        };
        let has_result = match self.floats {
            Floats::All => {
                expected.any(|it| it.threads & !(it.undefined | it.unfinished | it.inexact & it.discarded))
            }
            Floats::Exact => expected.surfaces.iter().flat_map(|surface| &surface.rows).any(is_exact),
        };
        if has_result { Replay::Agrees } else { Replay::Unjudged }
    }
}
