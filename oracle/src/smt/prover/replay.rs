//! Runs both sides on concrete lanes. No counterexample is reported on the solver's word alone.

use hlslsmith_reference::{self as reference, LANES, Lane};

use super::miter::{Floats, Pair};
use super::term::{Point, Unknown, edgy_word};
use crate::interp;

const RANDOM_TRIALS: usize = 20;
/// The source's trips on a trial, which should cost little.
const TRIAL_FUEL: u64 = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Replay {
    Differs,
    Agrees,
    /// No lane of the source ends with a result that a proof would compare.
    Unjudged,
}

impl Pair<'_> {
    /// The input sets that are worth a try before any proof.
    pub(super) fn trials(&self) -> Vec<Vec<u32>> {
        let (mut random, words) = (fastrand::Rng::with_seed(0), self.words());
        let mut sets = reference::default_inputs(self.program);
        if words > 0 {
            sets.extend((0..RANDOM_TRIALS).map(|_| (0..words).map(|_| edgy_word(&mut random)).collect()));
            // A loop that a uniform bounds then runs far deeper than it can be unwound, and still ends.
            sets.push(vec![TRIAL_FUEL as u32 * 3 / 4; words]);
        }
        sets
    }

    /// The size of the constant buffer that either side sees.
    pub(super) fn words(&self) -> usize {
        self.program.constant_words.max(self.module.constant_rows as usize * 4)
    }

    pub(super) fn inputs_at(&self, point: &Point) -> Vec<u32> {
        let value = |word| point.iter().find(|(unknown, _)| *unknown == Unknown::Uniform(word));
        (0..self.words() as u32).map(|word| value(word).map_or(0, |&(_, bits)| bits)).collect()
    }

    pub(super) fn trial(&self, inputs: &[u32]) -> Replay {
        self.compare(inputs, reference::Settings { fuel: TRIAL_FUEL, ..self.settings() })
    }

    pub(super) fn replay(&self, inputs: &[u32]) -> Replay {
        self.compare(inputs, self.settings())
    }

    fn compare(&self, inputs: &[u32], settings: reference::Settings) -> Replay {
        let expected = reference::run(self.program, inputs, settings);
        let actual = interp::run_like(self.module, inputs, &expected);
        let is_float = self.program.output_type().is_float();
        if expected.differences(&actual.lanes, is_float).next().is_some() {
            return Replay::Differs;
        }
        let has_result = |lane: usize| match (expected.lanes[lane], self.floats) {
            (Lane::Undefined, Floats::All) => expected.inexact >> lane & 1 != 0,
            (Lane::Undefined | Lane::Unfinished, _)
            | (Lane::Value([None, None, None, None]), Floats::Exact) => false,
            _ => true,
        };
        let mut threads = (0..LANES).filter(|lane| expected.threads >> lane & 1 != 0);
        if threads.any(has_result) { Replay::Agrees } else { Replay::Unjudged }
    }
}
