//! One run on concrete lanes, summed up lane by lane.

use hlslsmith_hlsl::typed::{Program, Slot, Stage};
use serde::{Deserialize, Serialize};

use crate::lanes::threads;
use crate::ops::SIGN;
use crate::{Interrupt, LANES, Lanes, Observer, Outcome, Settings, evaluate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lane {
    Discarded,
    Undefined,
    /// Out of fuel.
    Unfinished,
    /// Render target 0, or the lane's element of the buffer. `None` is a component that the output does not
    /// have. It is also an inexact component in the source, and an unset one in compiled code.
    #[serde(untagged)]
    Value([Option<u32>; 4]),
}

impl Lane {
    /// Whether compiled code may give `actual` where the source gives this.
    pub fn admits(self, actual: Self, is_float: bool) -> bool {
        // Neither Direct3D nor Vulkan keeps the sign of a zero.
        let same = |expected: u32, actual: u32| expected == actual || is_float && expected | actual == SIGN;
        match (self, actual) {
            (Self::Undefined | Self::Unfinished, _) | (Self::Discarded, Self::Discarded) => true,
            (Self::Value(expected), Self::Value(actual)) => {
                expected.into_iter().zip(actual).all(|words| match words {
                    (Some(expected), Some(actual)) => same(expected, actual),
                    (expected, _) => expected.is_none(),
                })
            }
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    pub lanes: [Lane; LANES],
    /// Each lane's raw words, whether or not they can be compared.
    pub words: [[u32; 4]; LANES],
    /// Lanes that are [`Lane::Undefined`] only because their path depended on an inexact float.
    pub inexact: u64,
    /// Lanes in which a component of the output was never set.
    pub unset: u64,
    /// Lanes that have a pixel or a thread. The others are only elements of the buffer.
    pub threads: u64,
    /// For each component, the lanes that have it as a result. An element of the buffer has those written to it.
    pub(crate) written: [u64; 4],
    /// The words that a pixel gives to the other render targets.
    pub(crate) other_words: u64,
    /// Lanes that a correct compiler may make undefined.
    pub(crate) fragile: u64,
    /// Lanes in which the format lets a device choose another result.
    pub loose: u64,
    /// Lanes that did something that Vulkan leaves open.
    pub not_vulkan: u64,
    /// Loop trips. Lanes that loop together count once.
    pub trips: u64,
}

impl Run {
    /// Sums up what an evaluator left in `lanes`, and in an `outcome` that flags no lane without a thread.
    pub fn new(outcome: Outcome<Lanes>, lanes: &mut Lanes) -> Self {
        let Outcome {
            outputs,
            discarded,
            mut undefined,
            unfinished,
            inexact,
            fragile,
            mut loose,
            not_vulkan,
        } = outcome;
        let others = outputs.iter().filter(|(slot, _)| *slot != Slot::Target(0));
        let other_words = others.map(|(_, values)| values.len() as u64).sum();
        let (output, written) = if matches!(lanes.stage(), Stage::Compute { .. }) {
            // A thread that went wrong spoils its own element, or any if threads write to each other's.
            if undefined | unfinished | inexact != 0 && !lanes.buffer_is_private() {
                undefined = u64::MAX;
            }
            if loose != 0 && !lanes.buffer_is_private() {
                loose = u64::MAX;
            }
            (lanes.buffer_elements(), lanes.buffer_written())
        } else {
            let target = outputs.into_iter().find(|(slot, _)| *slot == Slot::Target(0));
            let values = target.map_or_else(Vec::new, |(_, values)| values);
            let written = std::array::from_fn(|k| if k < values.len() { u64::MAX } else { 0 });
            (values, written)
        };
        let words: [[u32; 4]; LANES] = std::array::from_fn(|lane| {
            std::array::from_fn(|k| output.get(k).map_or(0, |value| value.bits.lane(lane)))
        });
        let summary = |lane: usize| {
            let within = |mask: u64| mask >> lane & 1 != 0;
            if within(undefined | inexact) {
                Lane::Undefined
            } else if within(unfinished) {
                Lane::Unfinished
            } else if within(discarded) {
                Lane::Discarded
            } else {
                let comparable =
                    |k: usize| output.get(k).is_some_and(|value| !within(value.unset | value.inexact));
                Lane::Value(std::array::from_fn(|k| comparable(k).then_some(words[lane][k])))
            }
        };
        let inexact = inexact & !(undefined | unfinished | discarded);
        let unset = output.iter().fold(0, |lanes, value| lanes | value.unset);
        Self {
            lanes: std::array::from_fn(summary),
            words,
            inexact,
            unset,
            threads: threads(lanes.stage()),
            written,
            other_words,
            fragile,
            loose,
            not_vulkan,
            trips: lanes.trips(),
        }
    }

    /// The lanes in which compiled code may not give `actual`, where this is the source's run.
    pub fn differences<'a>(&'a self, actual: &'a [Lane], is_float: bool) -> impl Iterator<Item = usize> + 'a {
        let is_excused = |lane: usize| self.fragile >> lane & 1 != 0 && actual[lane] == Lane::Undefined;
        (0..LANES).filter(move |&lane| !self.lanes[lane].admits(actual[lane], is_float) && !is_excused(lane))
    }

    /// The lanes that ended and were defined.
    pub fn judged(&self) -> u64 {
        let judged = |lane: &Lane| matches!(lane, Lane::Value(_) | Lane::Discarded);
        self.lanes.iter().rev().fold(0, |mask, lane| mask << 1 | u64::from(judged(lane)))
    }
}

/// Runs the shader on one input set.
pub fn run(program: &Program, inputs: &[u32], settings: Settings) -> Run {
    run_on(program, &mut Lanes::new(program.entry.stage, inputs, settings.fuel), settings, None)
}

/// As [`run`], but every lane is unfinished if `interrupt` ends it.
pub fn run_until(program: &Program, inputs: &[u32], settings: Settings, interrupt: &Interrupt) -> Run {
    let mut lanes = Lanes::new(program.entry.stage, inputs, settings.fuel);
    lanes.watch(interrupt);
    let run = run_on(program, &mut lanes, settings, None);
    if lanes.was_interrupted() {
        Run { lanes: [Lane::Unfinished; LANES], inexact: 0, unset: 0, ..run }
    } else {
        run
    }
}

pub fn run_observed(
    program: &Program,
    inputs: &[u32],
    settings: Settings,
    observer: &mut dyn Observer<Lanes>,
) -> Run {
    run_on(program, &mut Lanes::new(program.entry.stage, inputs, settings.fuel), settings, Some(observer))
}

fn run_on(
    program: &Program,
    lanes: &mut Lanes,
    settings: Settings,
    observer: Option<&mut dyn Observer<Lanes>>,
) -> Run {
    let threads = lanes.awake();
    let mut outcome = evaluate(program, lanes, settings, observer);
    for mask in [&mut outcome.undefined, &mut outcome.unfinished, &mut outcome.inexact] {
        *mask &= threads;
    }
    if lanes.buffer_misused() {
        outcome.undefined = u64::MAX;
    }
    Run::new(outcome, lanes)
}
