//! The one draw and dispatch. Invocations run on the same resources: 64 at a time, or a group at a time if its threads
//! see each other.

use std::sync::Arc;

use crate::lanes::Shaker;
use crate::ledger::{Hindsight, Ledger};
use crate::surfaces::Recorder;
use crate::team::Tangles;
use crate::{
    Crowd, Domain, Environment, Fates, Interface, Interrupt, LANES, Lanes, Observation, Outcome, Precision,
    Shake, Teamwork, Wide,
};

/// A shader that can run: source, or compiled code that has been linked to an interface.
pub trait Subject {
    fn interface(&self) -> &Interface;

    /// Runs the entry point in all lanes of `domain`.
    fn evaluate<D: Domain>(&self, domain: &mut D) -> Outcome<D>;

    /// The same. An implementation that is not generic keeps every crate from compiling its own copy of an evaluator.
    fn on_lanes(&self, lanes: &mut Lanes) -> Outcome<Lanes>;
    fn on_crowd(&self, crowd: &mut Crowd) -> Outcome<Crowd>;

    /// Code may have less of it than its source, or another kind.
    fn teamwork(&self) -> Teamwork {
        self.interface().teamwork
    }

    /// Whether a lane may run on after a `discard`.
    fn demotes(&self) -> bool {
        true
    }

    /// Far more fuel than it needs as the code of this run of its source. A compiler may give each lane its own loop.
    fn fuel_to_follow(&self, source: &Observation) -> u64 {
        2_000 + (source.trips + 1) * 64
    }
}

/// How a run goes.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The loop trips that each 64 invocations may take, over all loops.
    pub fuel: u64,
    /// May end the run between any two statements.
    pub interrupt: Option<&'a Interrupt>,
    /// For compiled code, the run of its source. The result then means something only in the invocations that this
    /// defines, and the others burn no fuel and touch no resource.
    pub source: Option<&'a Observation>,
    /// Code stands for a source. It keeps no marks of what is inexact, so what depends on the order of atomics is unset.
    pub is_code: bool,
    pub shake: Option<Shake<'a>>,
    /// The observation gets a [`Trail`](crate::Trail).
    pub keeps_trail: bool,
}

/// Runs a shader's entry point in either kind of concrete domain.
pub trait Evaluate {
    fn on_lanes(&mut self, lanes: &mut Lanes) -> Outcome<Lanes>;

    fn on_crowd(&mut self, crowd: &mut Crowd) -> Outcome<Crowd>;

    /// The whole run starts again, now that it is known which accesses have rivals.
    fn restart(&mut self) {}
}

struct Plain<'a, S>(&'a S);

impl<S: Subject> Evaluate for Plain<'_, S> {
    fn on_lanes(&mut self, lanes: &mut Lanes) -> Outcome<Lanes> {
        self.0.on_lanes(lanes)
    }

    fn on_crowd(&mut self, crowd: &mut Crowd) -> Outcome<Crowd> {
        self.0.on_crowd(crowd)
    }
}

/// Draws or dispatches `subject`.
pub fn observe(subject: &impl Subject, environment: &Arc<Environment>, launch: Launch<'_>) -> Observation {
    launch.run(subject.interface(), environment, &mut Plain(subject))
}

impl<D: Domain> Outcome<D> {
    /// `part` picks 64 lanes, of which only `cared` ran in earnest.
    fn fates(&self, threads: u64, cared: u64, part: impl Fn(D::Mask) -> u64) -> Fates {
        Fates {
            threads,
            discarded: part(self.discarded) & threads,
            undefined: part(self.undefined) & cared,
            unfinished: part(self.unfinished) & threads,
            inexact: part(self.inexact) & threads,
            fragile: part(self.fragile) & threads,
            loose: part(self.loose) & cared,
            not_vulkan: part(self.not_vulkan) & threads,
            wrote: 0,
        }
    }
}

impl Launch<'_> {
    pub fn with_fuel(fuel: u64) -> Self {
        Self { fuel, interrupt: None, source: None, is_code: false, shake: None, keeps_trail: false }
    }

    /// As [`observe`], for a caller that watches the evaluation.
    pub fn run(
        self,
        interface: &Interface,
        environment: &Arc<Environment>,
        evaluate: &mut dyn Evaluate,
    ) -> Observation {
        let (first, hindsight) = self.pass(interface, environment, evaluate, Hindsight::default());
        if hindsight.is_empty() || first.has_raced || first.was_interrupted {
            return first;
        }
        evaluate.restart();
        self.pass(interface, environment, evaluate, hindsight).0
    }

    fn pass(
        self,
        interface: &Interface,
        environment: &Arc<Environment>,
        evaluate: &mut dyn Evaluate,
        hindsight: Hindsight,
    ) -> (Observation, Hindsight) {
        let mut lanes = Lanes::new(interface, environment, self.fuel);
        if let Some(interrupt) = self.interrupt {
            lanes.watch(interrupt);
        }
        if let Some(source) = self.source {
            lanes.memory.reserved.clone_from(&source.tickets);
            lanes.team.tangles = Tangles::following(&source.tangles);
        }
        if interface.teamwork.shares || interface.teamwork.has_atomics {
            let (views, has_shorts) = (environment.views.len(), interface.precision == Precision::Short);
            lanes.memory.ledger = Some(Ledger::new(views, has_shorts, self, hindsight).into());
        }
        let mut recorder = Recorder::new(interface, environment);
        let (total, group) = (environment.invocations(interface.stage) as u32, interface.group());
        lanes.shaker = self.shake.map(|shake| Shaker::new(shake, total as usize).into());
        lanes.team.takes_other = lanes.shaker.as_ref().map(|shaker| shaker.takes_other());
        lanes.trail = self.keeps_trail.then(Box::default);
        let step = group.unwrap_or(LANES as u32);
        for first in (0..total).step_by(step as usize) {
            if group.is_some() {
                lanes.memory.start_group(first, environment.views.len());
            }
            let count = step.min(total - first) as usize;
            if count <= LANES {
                self.in_lanes(&mut lanes, (first, count), evaluate, &mut recorder);
            } else {
                lanes = self.in_crowd(Crowd::new(lanes), (first, count), evaluate, &mut recorder);
            }
        }
        let hindsight = lanes.memory.ledger.as_mut().map(|ledger| std::mem::take(&mut ledger.learnt));
        let (was_interrupted, steps) = (lanes.was_interrupted(), lanes.steps());
        let observation = recorder.finish(lanes.memory, self.source.is_some(), was_interrupted);
        let (traces, has_held) = lanes.shaker.map(|it| (it.traces, it.has_held)).unwrap_or_default();
        let (tangles, trail, has_blended) = (lanes.team.tangles, lanes.trail, lanes.has_blended);
        let whole = Observation { tangles, trail, steps, has_blended, traces, has_held, ..observation };
        (whole, hindsight.unwrap_or_default())
    }

    /// Adds what the domain knows of the 64 invocations from `first` on.
    fn settle(self, lanes: &mut Lanes, first: u32, fates: &mut Fates) {
        if let (Some(shaker), Some(shake)) = (&lanes.shaker, self.shake) {
            fates.inexact |= shaker.strays(first, shake.still) & fates.threads;
        }
        lanes
            .trail
            .iter_mut()
            .for_each(|trail| trail.keep(fates.threads & !(fates.undefined | fates.unfinished)));
    }

    /// Of 64 invocations from `first` on, those that the source defines.
    fn cared(self, first: u32) -> u64 {
        let Some(source) = self.source else { return u64::MAX };
        let (batch, shift) = (first as usize / LANES, first as usize % LANES);
        let [low, high] =
            [batch, batch + 1].map(|it| u128::from(source.fates.get(it).map_or(0, Fates::judged)));
        ((high << LANES | low) >> shift) as u64
    }

    fn in_lanes(
        self,
        lanes: &mut Lanes,
        (first, count): (u32, usize),
        evaluate: &mut dyn Evaluate,
        recorder: &mut Recorder,
    ) {
        let threads = lanes.start(first, count);
        let cared = threads & self.cared(first);
        lanes.ignore(!cared);
        let outcome = evaluate.on_lanes(lanes);
        let mut fates = [Fates { wrote: lanes.wrote, ..outcome.fates(threads, cared, |lanes| lanes) }];
        fates[0].not_vulkan |= lanes.approximated & threads;
        self.settle(lanes, first, &mut fates[0]);
        lanes.team.spread(&mut fates, cared.into());
        recorder.add(first, fates[0], &outcome.outputs, lanes.trips());
    }

    fn in_crowd(
        self,
        mut crowd: Crowd,
        (first, count): (u32, usize),
        evaluate: &mut dyn Evaluate,
        recorder: &mut Recorder,
    ) -> Lanes {
        let threads = crowd.start(first, count);
        let firsts: Vec<u32> = crowd.parts().map(|(first, _)| first).collect();
        let cared = threads & Wide::from_parts(firsts.iter().map(|&first| self.cared(first)));
        crowd.ignore(!cared);
        let mut outcome = evaluate.on_crowd(&mut crowd);
        outcome.not_vulkan |= crowd.approximated;
        let part = |k: usize| Fates {
            wrote: crowd.wrote.0[k],
            ..outcome.fates(threads.0[k], cared.0[k], |it| it.0[k])
        };
        let mut fates: Vec<Fates> = (0..firsts.len()).map(part).collect();
        firsts.iter().zip(&mut fates).for_each(|(&first, fates)| self.settle(&mut crowd.lanes, first, fates));
        crowd.lanes.team.spread(&mut fates, cared);
        firsts
            .into_iter()
            .zip(fates)
            .for_each(|(first, fates)| recorder.add(first, fates, &[], crowd.lanes.trips()));
        crowd.lanes
    }
}
