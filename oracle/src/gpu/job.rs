//! What is sent to a device, what may be, and what comes back.

use std::fmt;
use std::sync::Arc;

use hlslsmith_machine::{
    Crowd, Environment, Evaluate, Interface, LANES, Lane, Lanes, Launch, Observation, Outcome, Place, Slot,
    Surface, Value, View,
};
use serde::{Deserialize, Serialize};

use super::Shader;

/// Lavapipe silently stops looping after 65,535 trips. It also spends one on each `switch` and on each loop's
/// last test, hence the margin.
const MAX_TRIPS: u64 = 2048;

/// One shader, and the environments to run it in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub shader: Shader,
    pub environments: Vec<Environment>,
}

/// What a device wrote in one environment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Readback {
    /// Four words for each invocation. Those that the output lacks may hold anything.
    pub(super) outputs: Vec<(Slot, Vec<[u32; 4]>)>,
    /// For each pixel.
    pub(super) discarded: Vec<bool>,
    pub(super) views: Vec<(View, Vec<u32>)>,
    pub(super) counters: Vec<(View, u32)>,
}

impl Readback {
    /// As a run that started in `environment`, and in which every invocation ended and was defined.
    pub fn observation(&self, interface: &Interface, environment: &Environment) -> Observation {
        let mut after = environment.clone();
        for (view, words) in &self.views {
            after.views[view.0 as usize].words.clone_from(words);
        }
        for &(view, counter) in &self.counters {
            after.views[view.0 as usize].counter = counter;
        }
        // Nothing runs, so no thread needs its group.
        let interface =
            Interface { teamwork: Default::default(), takes_derivatives: false, ..interface.clone() };
        Launch::with_fuel(0).run(&interface, &Arc::new(after), &mut Replay(self))
    }
}

struct Replay<'a>(&'a Readback);

impl Evaluate for Replay<'_> {
    fn on_crowd(&mut self, _: &mut Crowd) -> Outcome<Crowd> {
        unreachable!("its interface has no teamwork")
    }

    fn on_lanes(&mut self, lanes: &mut Lanes) -> Outcome<Lanes> {
        let first = lanes.first() as usize;
        let values = |rows: &[[u32; 4]]| {
            let word = |k: usize| std::array::from_fn(|lane| rows.get(first + lane).map_or(0, |row| row[k]));
            (0..4).map(word).map(|words: [u32; LANES]| Value::new(words.into())).collect()
        };
        let discarded = self.0.discarded.iter().skip(first).take(LANES).zip(0..);
        Outcome {
            outputs: self.0.outputs.iter().map(|(slot, rows)| (*slot, values(rows))).collect(),
            discarded: discarded.map(|(&is_discarded, lane)| u64::from(is_discarded) << lane).sum(),
            undefined: 0,
            unfinished: 0,
            inexact: 0,
            fragile: 0,
            loose: 0,
            not_vulkan: 0,
        }
    }
}

/// Why a correct driver need not reproduce a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objection {
    /// Some invocation takes long, or Vulkan leaves its result open.
    Open,
    Order,
    Depth,
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Open => "no input set is short and defined in every lane by Vulkan's rules",
            Self::Order => "several invocations use one counter, in an order that the device chooses",
            Self::Depth => "a depth is outside 0 to 1, which a depth buffer cannot hold",
        })
    }
}

/// Ask this of the reference's run and of the interpreter's run of the SPIR-V, for each input set.
pub fn objection(run: &Observation) -> Option<Objection> {
    let fits = |depths: &Surface| {
        depths.rows.iter().all(|row| match row.lane() {
            Lane::Value([Some(depth), ..]) => (0.0..=1.0).contains(&f32::from_bits(depth)),
            _ => true,
        })
    };
    if !run.is_whole()
        || run.any(|fates| fates.not_vulkan | fates.loose)
        || run.trips > MAX_TRIPS
        || run.conflict.is_some()
    {
        Some(Objection::Open)
    } else if run.depends_on_order() {
        Some(Objection::Order)
    } else {
        (!run.surface(Place::Output(Slot::Depth)).is_none_or(fits)).then_some(Objection::Depth)
    }
}
