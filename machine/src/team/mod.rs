//! Lanes that see each other: waves, quads and groups.
//!
//! Lanes run in lockstep under a mask, so they reconverge maximally, and an [`Exchange`] is among the lanes of its mask.
//! A lane that has looked at its quad, wave or group is spoilt by any lane there that goes wrong.

mod exchange;
mod seats;
mod tangles;
mod wide;

use serde::{Deserialize, Serialize};

pub(crate) use self::exchange::Share;
pub use self::exchange::{Combine, Exchange, Meeting, Promise};
use self::seats::Seats;
pub(crate) use self::tangles::Tangles;
pub use self::wide::Wide;
use crate::{Environment, Fates, Interface, Stage};

/// The lanes that a wave may have. The first is taken where nothing says.
pub const WAVE_SIZES: [u32; 6] = [32, 4, 8, 16, 64, 128];

/// The ways in which the invocations of a shader see each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Teamwork {
    /// It has `groupshared` memory or barriers.
    pub shares: bool,
    pub has_atomics: bool,
    pub has_waves: bool,
    /// It reads within quads, takes derivatives or asks for helper lanes.
    pub has_quads: bool,
    /// It asks how many lanes a wave has.
    pub counts_lanes: bool,
    /// The least and the most lanes that it allows a wave.
    pub wave_sizes: Option<[u32; 2]>,
}

/// Orders the accesses before it against those after it, once all threads have waited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Barrier {
    /// For all threads of the group.
    pub waits: bool,
    pub orders_shared: bool,
    pub orders_resources: bool,
}

impl Teamwork {
    pub fn note(&mut self, exchange: Exchange) {
        self.counts_lanes |= exchange == Exchange::LaneCount;
        *(if exchange.is_of_wave() { &mut self.has_waves } else { &mut self.has_quads }) = true;
    }

    /// The first of its ways, by name. `None` if each invocation keeps to itself.
    pub fn feature(&self) -> Option<&'static str> {
        let ways = [
            (self.has_waves, "wave operations"),
            (self.has_quads, "derivatives, quads or helper lanes"),
            (self.shares, "shared memory or barriers"),
            (self.has_atomics, "atomic operations"),
        ];
        ways.into_iter().find_map(|(has, name)| has.then_some(name))
    }

    /// Those of [`WAVE_SIZES`] that it allows.
    pub fn allowed_sizes(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        let [least, most] = self.wave_sizes.unwrap_or([0, u32::MAX]);
        WAVE_SIZES.into_iter().filter(move |size| (least..=most).contains(size))
    }
}

impl Interface {
    /// Whether some result may depend on the other lanes of a quad.
    pub fn needs_quads(&self) -> bool {
        self.teamwork.has_quads || self.takes_derivatives
    }

    /// The threads of a group, if they must run together and apart from all others.
    pub fn group(&self) -> Option<u32> {
        let Stage::Compute { threads: [x, y, z] } = self.stage else { return None };
        (self.teamwork.shares || self.teamwork.has_waves || self.needs_quads()).then(|| x * y * z)
    }
}

/// How far a lane has looked.
#[derive(Clone, Copy)]
pub(crate) enum Sight {
    Quad,
    Wave,
    Group,
}

/// What the lanes that run together have seen of each other.
pub(crate) struct Team {
    seats: Seats,
    /// The invocation in lane 0.
    pub(crate) first: u32,
    /// The lanes that have looked, by [`Sight`].
    lookers: [Wide; 3],
    has_looked: bool,
    /// Lanes whose result Vulkan leaves to the device, and those of them that even the format does.
    pub(crate) not_vulkan: Wide,
    pub(crate) loose: Wide,
    pub(crate) tangles: Tangles,
    /// In a shaken run, whether a coarse derivative comes from the second row or column.
    pub(crate) takes_other: Option<bool>,
}

impl Team {
    pub(crate) fn new(interface: &Interface, environment: &Environment) -> Self {
        Self {
            seats: Seats::new(interface, environment),
            first: 0,
            lookers: [Wide::NONE; 3],
            has_looked: false,
            not_vulkan: Wide::NONE,
            loose: Wide::NONE,
            tangles: Tangles::default(),
            takes_other: None,
        }
    }

    pub(crate) fn start(&mut self, first: u32, count: usize) {
        (self.first, self.seats.count) = (first, count);
        if std::mem::take(&mut self.has_looked) {
            (self.lookers, self.not_vulkan, self.loose) = ([Wide::NONE; 3], Wide::NONE, Wide::NONE);
        }
    }

    pub(crate) fn look(&mut self, sight: Sight, lanes: Wide) {
        self.has_looked = true;
        self.lookers[sight as usize] |= lanes;
    }

    /// Passes the trouble of each lane in `cared` on to the lanes that can see it. `fates` are for each 64 lanes.
    pub(crate) fn spread(&self, fates: &mut [Fates], cared: Wide) {
        if !self.has_looked {
            return;
        }
        for (part, fates) in fates.iter_mut().enumerate() {
            fates.not_vulkan |= self.not_vulkan.0[part];
            fates.loose |= self.loose.0[part];
        }
        for trouble in Fates::TROUBLES {
            let own = Wide::from_parts(fates.iter_mut().map(|it| *trouble(it)));
            let all = self.reached_by(own & cared);
            fates.iter_mut().zip(all.0).for_each(|(fates, lanes)| *trouble(fates) |= lanes);
        }
    }

    fn reached_by(&self, mut spoilt: Wide) -> Wide {
        let mut before = Wide::NONE;
        while std::mem::replace(&mut before, spoilt) != spoilt {
            for (lookers, span) in self.lookers.iter().zip([4, self.seats.wave, self.seats.count]) {
                for company in self.seats.companies(span) {
                    let lanes: Wide = company.collect();
                    if lanes & spoilt != Wide::NONE {
                        spoilt |= lanes & *lookers;
                    }
                }
            }
        }
        spoilt
    }
}
