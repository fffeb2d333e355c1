//! Runs code on concrete lanes, and keeps what made each lane undefined.

use std::borrow::Cow;
use std::sync::Arc;

use hlslsmith_ir::Linkage;
use hlslsmith_machine::{
    Crowd, Environment, Evaluate, Interface, Interrupt, LANES, Lane, Lanes, Launch, Observation, Outcome,
    Row, Subject,
};

use super::hazard::{describe_conflict, describe_race};
use super::{Hazard, evaluate_with, temporaries};
use crate::Linked;

pub struct Examined {
    pub run: Observation,
    /// In the order that they happened, each with the lanes that it was the first to make undefined, and the invocation
    /// in lane 0.
    hazards: Vec<(Hazard, u64, u32)>,
}

impl Examined {
    /// Why a row is undefined. A row of memory may owe that to any invocation.
    pub fn hazard(&self, row: &Row, interface: &Interface) -> Option<String> {
        let has = |&&(_, lanes, first): &&(Hazard, u64, u32)| {
            let mut own = row.writers().filter_map(|writer| writer.checked_sub(first));
            own.any(|lane| lane < LANES as u32 && lanes >> lane & 1 != 0)
        };
        let own = self.hazards.iter().find(has);
        let race = || self.run.race.as_ref().map(|race| describe_race(race, interface));
        // A barrier that strands threads is the cause of any race behind it, and a race that of a value that is unset.
        let is_cause = own.or(self.hazards.first()).is_some_and(|it| it.0 == Hazard::Barrier);
        let conflict = self.conflict(interface).filter(|_| !is_cause);
        let any = || self.hazards.first().map(|(hazard, ..)| hazard.to_string());
        let why = conflict.or_else(|| own.map(|it| it.0.to_string())).or_else(race).or_else(any);
        why.filter(|_| row.lane() == Lane::Undefined)
    }

    /// Two accesses that nothing orders, if there are any.
    pub fn conflict(&self, interface: &Interface) -> Option<String> {
        self.run.conflict.as_ref().map(|conflict| describe_conflict(conflict, interface))
    }
}

struct Examiner<'a> {
    linked: &'a Linked<'a>,
    temporaries: &'a [bool],
    /// Of each 64, the only ones that run.
    lanes: u64,
    hazards: Vec<(Hazard, u64, u32)>,
}

impl Examiner<'_> {
    fn keep(&mut self, hazard: Hazard, lanes: u64, (first, cared): (u32, u64)) {
        self.hazards.extend((lanes & cared != 0).then_some((hazard, lanes, first)));
    }
}

impl Evaluate for Examiner<'_> {
    fn on_lanes(&mut self, lanes: &mut Lanes) -> Outcome<Lanes> {
        lanes.ignore(!self.lanes);
        let part = (lanes.first(), lanes.awake());
        let (outcome, hazards) = evaluate_with(self.linked, lanes, self.temporaries, Some(Vec::new()));
        hazards.into_iter().flatten().for_each(|(hazard, lanes)| self.keep(hazard, lanes, part));
        outcome
    }

    fn on_crowd(&mut self, crowd: &mut Crowd) -> Outcome<Crowd> {
        let parts: Vec<_> = crowd.parts().collect();
        let (outcome, hazards) = evaluate_with(self.linked, crowd, self.temporaries, Some(Vec::new()));
        for (hazard, lanes) in hazards.into_iter().flatten() {
            parts.iter().zip(lanes.0).for_each(|(&part, lanes)| self.keep(hazard, lanes, part));
        }
        outcome
    }

    fn restart(&mut self) {
        self.hazards.clear();
    }
}

impl Linked<'_> {
    /// Runs the code in the invocations that the source's run defines, with far more fuel than that needed.
    pub fn examine(
        &self,
        environment: &Arc<Environment>,
        source: &Observation,
        interrupt: Option<&Interrupt>,
    ) -> Examined {
        let fuel = self.fuel_to_follow(source);
        let mut examined =
            self.launch(environment, Launch { interrupt, source: Some(source), ..Launch::with_fuel(fuel) });
        let Linkage { joins_by_location: is_spirv, is_relaxed, .. } = self.module.linkage;
        if source.has_bounds() && !is_spirv && !is_relaxed {
            examined.run.trust_loose_words();
        }
        examined
    }

    /// As [`examine`](Self::examine), with the run of the `source` to hold the code to. That is another than `expected` if
    /// the code misses it, and more runs show that rounding may be the cause.
    pub fn confront<'e>(
        &self,
        source: &impl Subject,
        environment: &Arc<Environment>,
        expected: &'e Observation,
        interrupt: Option<&Interrupt>,
    ) -> (Cow<'e, Observation>, Examined) {
        let actual = self.examine(environment, expected, interrupt);
        let differs = expected.has_bounds() && expected.differences(&actual.run).next().is_some();
        let Some(mut refined) = differs.then(|| expected.refined(source, environment, interrupt)).flatten()
        else {
            return (Cow::Borrowed(expected), actual);
        };
        let actual = self.examine(environment, &refined, interrupt);
        if refined.differences(&actual.run).next().is_some() {
            refined.allow_for(self, environment, &actual.run, interrupt);
        }
        (Cow::Owned(refined), actual)
    }

    pub fn launch(&self, environment: &Arc<Environment>, launch: Launch<'_>) -> Examined {
        self.launch_lanes(environment, launch, u64::MAX)
    }

    pub(super) fn launch_lanes(
        &self,
        environment: &Arc<Environment>,
        launch: Launch<'_>,
        lanes: u64,
    ) -> Examined {
        let temporaries = self.temporaries.get_or_init(|| temporaries::find(self.module));
        let mut examiner = Examiner { linked: self, temporaries, lanes, hazards: Vec::new() };
        Examined { run: launch.run(self.interface, environment, &mut examiner), hazards: examiner.hazards }
    }
}
