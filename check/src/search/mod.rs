//! Finds input sets for a shader that states none: such as take both sides of its branches, and leave its results defined,
//! finite and well conditioned.
//!
//! The work is counted in statements and not in time, so one shader always gets the same sets.

mod mutate;

use std::collections::HashSet;
use std::sync::Arc;

use hlslsmith_hlsl::{self as hlsl, Inputs, Signature};
use hlslsmith_machine::{
    Coverage, Doubt, Environment, FILLS, Fill, Interrupt, Landmark, Launch, Observation, Slot, Subject,
    observe, observe_with_bounds,
};

pub(crate) use self::mutate::Literals;
use crate::Run;

/// A set that needs more loop trips is kept only if there is no better one.
const SHORT_FUEL: u64 = 4096;
const MOST_STEPS: u64 = 200_000;
const MOST_TRIALS: u32 = 300;
const MOST_SETS: usize = 40;
/// So many of the first trials are plain fills.
const PLAIN_TRIALS: u32 = 12;
/// A shader that rounds gets this many sets beside the first fills, whose floats are too round to be typical.
const LEAST_GOOD_SETS: usize = 16;
// Parts of a set's words that are compared.
const GOOD: f64 = 0.9;
const FAIR: f64 = 0.5;

pub(crate) struct Search<'a, S> {
    pub(crate) subject: &'a S,
    pub(crate) signature: Signature<'a>,
    pub(crate) doubt: Doubt,
    pub(crate) fuel: u64,
    pub(crate) interrupt: &'a Interrupt,
    pub(crate) literals: Literals,
}

fn share(run: &Observation) -> f64 {
    run.coverage(None).share()
}

/// The share, for sets that are to show something.
fn worth(coverage: &Coverage) -> f64 {
    if coverage.compared == 0 { 0.0 } else { coverage.share() }
}

fn landmarks(run: &Observation) -> impl Iterator<Item = &Landmark> {
    run.trail.iter().flat_map(|trail| &trail.reached)
}

/// The sets so far, and what the fair ones among them reach.
#[derive(Default)]
struct Found {
    runs: Vec<Run>,
    reached: HashSet<Landmark>,
}

impl Found {
    fn add(&mut self, run: Run) {
        if share(&run.expected) >= FAIR {
            self.reached.extend(landmarks(&run.expected));
        }
        self.runs.push(run);
    }

    /// Of all sets together.
    fn share(&self) -> f64 {
        worth(&self.runs.iter().map(|run| run.expected.coverage(None)).sum())
    }

    fn is_one_sided(&self) -> bool {
        self.reached.iter().flat_map(|it| it.companions()).any(|it| !self.reached.contains(&it))
    }

    /// Drops the sets that compare least, while they spoil the whole and the others reach as much.
    fn prune(&mut self) {
        let best = self.runs.iter().map(|run| worth(&run.expected.coverage(None))).fold(0.0, f64::max);
        let mut poor: Vec<_> =
            self.runs.iter().map(|run| (share(&run.expected), run.inputs.clone())).collect();
        poor.retain(|(share, _)| *share < best - 0.1);
        poor.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (share, inputs) in poor {
            let (own, others): (Vec<_>, Vec<_>) = self.runs.iter().partition(|run| run.inputs == inputs);
            let reached: HashSet<_> = others.iter().flat_map(|run| landmarks(&run.expected)).collect();
            let is_spare = share == 0.0
                || own.iter().flat_map(|run| landmarks(&run.expected)).all(|it| reached.contains(it));
            if is_spare && self.share() < GOOD {
                self.runs.retain(|run| run.inputs != inputs);
            }
        }
    }
}

impl<S: Subject> Search<'_, S> {
    fn launch(&self, fuel: u64) -> Launch<'_> {
        Launch {
            interrupt: Some(self.interrupt),
            keeps_trail: true,
            is_code: self.doubt == Doubt::All,
            ..Launch::with_fuel(fuel)
        }
    }

    fn evaluate(&self, inputs: Inputs, environment: Arc<Environment>, fuel: u64) -> Run {
        let expected = observe_with_bounds(self.subject, &environment, self.launch(fuel), self.doubt);
        Run { inputs, environment, expected }
    }

    /// Runs these very sets.
    pub(crate) fn take(&self, sets: Vec<Inputs>) -> Result<Vec<Run>, hlsl::Error> {
        self.take_with(sets, self.fuel)
    }

    fn take_with(&self, sets: Vec<Inputs>, fuel: u64) -> Result<Vec<Run>, hlsl::Error> {
        let run =
            |inputs: Inputs| self.signature.environment(&inputs).map(|it| self.evaluate(inputs, it, fuel));
        sets.into_iter().map(run).collect()
    }

    /// Adds to the usual `sets`, and takes out those that are of no use.
    pub(crate) fn improve(&self, sets: Vec<Inputs>) -> Result<Vec<Run>, hlsl::Error> {
        if sets.iter().all(|set| (set.fill, &set.constants) == (sets[0].fill, &sets[0].constants)) {
            return self.take(sets);
        }
        let mut found = Found::default();
        self.take_with(sets, SHORT_FUEL.min(self.fuel))?.into_iter().for_each(|run| found.add(run));
        self.explore(&mut found);
        found.prune();
        self.add_groups(&mut found);
        let finish = |run: Run| match run.expected.any(|it| it.unfinished) {
            true => self.evaluate(run.inputs, run.environment, self.fuel),
            false => run,
        };
        Ok(found.runs.into_iter().map(finish).collect())
    }

    /// With one group, all that depends on a group's number is zero.
    fn add_groups(&self, found: &mut Found) {
        let worth_of = |run: &Run| worth(&run.expected.coverage(None));
        let is_told = self.signature.interface.inputs.iter().any(|it| it.slot == Slot::GroupId);
        let fit = found
            .runs
            .iter()
            .filter(|run| run.inputs.groups.is_none() && run.expected.steps < MOST_STEPS / 8);
        let best = fit
            .filter(|run| is_told && worth_of(run) >= GOOD)
            .max_by_key(|run| landmarks(&run.expected).count());
        let Some(best) = best else { return };
        // A shader that is meant for a row of groups races in a square.
        let wider = [[2, 2, 1], [2, 1, 1]].into_iter().filter_map(|groups| {
            let inputs = Inputs { groups: Some(groups), ..best.inputs.clone() };
            self.take_with(vec![inputs], SHORT_FUEL).ok()?.pop()
        });
        let wider = { wider }.find(|run| worth_of(run) >= GOOD);
        found.runs.extend(wider);
    }

    fn explore(&self, found: &mut Found) {
        let needs_sets = found.share() < GOOD || found.runs.iter().any(|run| run.expected.has_bounds());
        let mut lacking = if needs_sets { LEAST_GOOD_SETS } else { 0 };
        let (usual, mut rng) = (found.runs.len(), fastrand::Rng::with_seed(0));
        let mut steps = 0;
        // The trial that came nearest to being of use.
        let mut lead: Option<(f64, Run)> = None;
        for trial in 0..MOST_TRIALS {
            let is_spent = steps > MOST_STEPS * if lacking == LEAST_GOOD_SETS { 4 } else { 1 };
            if lacking == 0 && !found.is_one_sided()
                || is_spent
                || found.runs.len() >= MOST_SETS
                || (self.interrupt)()
            {
                break;
            }
            let inputs = if trial < PLAIN_TRIALS {
                self.filled(&found.runs[trial as usize % usual].inputs, Fill(FILLS + trial))
            } else {
                let fair: Vec<_> = found.runs.iter().filter(|run| share(&run.expected) >= FAIR).collect();
                let lead = lead
                    .as_ref()
                    .map(|(_, run)| run)
                    .filter(|_| fair.is_empty() || lacking > 0 && rng.bool());
                self.mutated(lead.or(rng.choice(fair)).unwrap_or(&found.runs[0]), &mut rng)
            };
            let Ok(environment) = self.signature.environment(&inputs) else { continue };
            let seen = observe(self.subject, &environment, self.launch(SHORT_FUEL / 4).still());
            steps += seen.steps + environment.views.iter().map(|it| it.words.len() as u64).sum::<u64>() / 32;
            let is_new = landmarks(&seen).any(|it| !found.reached.contains(it));
            let is_fresh = found.runs.iter().all(|run| run.environment != environment);
            let suits = |run: &Observation| {
                let coverage = run.coverage(None);
                let is_good = lacking > 0 && worth(&coverage) >= GOOD;
                (is_good, is_fresh && (is_good || is_new && coverage.share() >= FAIR))
            };
            let mut run = Run { inputs, environment, expected: seen };
            if suits(&run.expected).1 {
                run = self.evaluate(run.inputs, run.environment, SHORT_FUEL);
                steps += 6 * run.expected.steps;
                let (is_good, is_wanted) = suits(&run.expected);
                if is_wanted {
                    lacking -= usize::from(is_good);
                    found.add(run);
                    continue;
                }
            }
            let promise = worth(&run.expected.coverage(None));
            if lead.as_ref().is_none_or(|(best, _)| promise >= *best) {
                lead = Some((promise, run));
            }
        }
        if let Some((promise, run)) = lead
            && found.runs.iter().all(|run| worth(&run.expected.coverage(None)) + 0.1 < promise)
        {
            found.add(self.evaluate(run.inputs, run.environment, SHORT_FUEL));
        }
    }
}
