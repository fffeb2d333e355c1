//! All that a run wrote, and whether one run refines another.

use serde::{Deserialize, Serialize};

use crate::bounds::Estimate;
use crate::memory::{NOBODY, Tickets};
use crate::ops::SIGN;
use crate::team::Tangles;
use crate::{Conflict, Interface, Kind, LANES, Race, Skip, Slot, Trail, View};

#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// The same places for every run of one interface. The first is render target 0, the first output of a vertex
    /// shader, or the first resource that a compute shader can write.
    pub surfaces: Vec<Surface>,
    /// For each 64 invocations.
    pub fates: Vec<Fates>,
    /// The most loop trips that any 64 invocations took. Lanes that loop together count once.
    pub trips: u64,
    /// Invocations wrote and read one word, in no order. For compiled code, they wrote it.
    pub has_raced: bool,
    pub race: Option<Race>,
    /// Takes the place of that in a shader with barriers, shared memory or atomics. In code that has not raced, it left a
    /// value unset, which may be harmless.
    pub conflict: Option<Conflict>,
    /// Some value depends on the order of atomics.
    pub shows_order: bool,
    /// If so, nothing else here means anything.
    pub was_interrupted: bool,
    /// About how many statements ran, as a measure of the work.
    pub steps: u64,
    /// Some sample blended texels, which a device does less finely.
    pub has_blended: bool,
    pub trail: Option<Box<Trail>>,
    pub(crate) estimate: Option<Estimate>,
    pub(crate) narrowed_to: Option<Box<Self>>,
    /// These two are what a shaken run learnt.
    pub(crate) traces: Vec<u32>,
    pub(crate) has_held: bool,
    pub(crate) tickets: Tickets,
    pub(crate) tangles: Tangles,
}

/// What became of 64 invocations. See [`Outcome`](crate::Outcome).
#[derive(Clone, Copy, Debug, Default)]
pub struct Fates {
    /// The lanes that have a pixel, a vertex or a thread.
    pub threads: u64,
    pub discarded: u64,
    pub undefined: u64,
    pub unfinished: u64,
    pub inexact: u64,
    pub fragile: u64,
    pub loose: u64,
    pub not_vulkan: u64,
    /// The lanes that stored to a resource.
    pub(crate) wrote: u64,
}

#[derive(Clone, Debug)]
pub struct Surface {
    pub place: Place,
    /// The words in a row. A row of memory is a texel or an element, or four words of a larger element.
    pub width: usize,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Place {
    /// With a row for each invocation.
    Output(Slot),
    View(View),
    Counter(View),
    /// A row with no words for each thread, to show those that go wrong without writing.
    Threads,
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// Whether or not they can be compared.
    pub words: [u32; 4],
    /// How far each may be off, as a float. 0 is exact.
    pub bounds: [f32; 4],
    /// The invocation that last wrote each word.
    pub(crate) writers: [u32; 4],
    pub(crate) fate: Fate,
    // Sets of words.
    pub(crate) known: u8,
    /// In a run with bounds, those that need none, and those that shaking did not move.
    pub(crate) exact: u8,
    pub(crate) firm: u8,
    pub(crate) unset: u8,
    pub(crate) written: u8,
    pub(crate) floats: u8,
    pub(crate) truths: u8,
    /// It stands for an invocation, and so counts as a word even if it has none.
    pub(crate) is_invocation: bool,
    pub(crate) is_loose: bool,
}

/// The graver, the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    Defined,
    Discarded,
    Skipped(Skip),
}

/// A row as users see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lane {
    Discarded,
    Undefined,
    /// Out of fuel.
    Unfinished,
    /// `None` is a component that the row does not have. It is also an inexact component in the source, and an unset
    /// one in compiled code.
    #[serde(untagged)]
    Value([Option<u32>; 4]),
}

impl Fates {
    /// What a lane passes on to those that can see it.
    pub(crate) const TROUBLES: [fn(&mut Self) -> &mut u64; 5] = [
        |it| &mut it.undefined,
        |it| &mut it.unfinished,
        |it| &mut it.inexact,
        |it| &mut it.fragile,
        |it| &mut it.loose,
    ];

    /// Adds the lanes of `other`, once they are `moved`.
    pub(crate) fn absorb(&mut self, mut other: Self, moved: impl Fn(u64) -> u64) {
        let rest: [fn(&mut Self) -> &mut u64; 4] =
            [|it| &mut it.threads, |it| &mut it.discarded, |it| &mut it.not_vulkan, |it| &mut it.wrote];
        Self::TROUBLES.into_iter().chain(rest).for_each(|lanes| *lanes(self) |= moved(*lanes(&mut other)));
    }

    /// The lanes that ended and were defined.
    pub fn judged(&self) -> u64 {
        self.threads & !(self.undefined | self.unfinished | self.inexact)
    }

    pub(crate) fn of(&self, lane: usize) -> Fate {
        let within = |mask: u64| mask >> lane & 1 != 0;
        match () {
            () if within(self.undefined) => Fate::Skipped(Skip::Undefined),
            () if within(self.inexact & !(self.unfinished | self.discarded)) => {
                Fate::Skipped(Skip::RoundedPath)
            }
            () if within(self.inexact) => Fate::Skipped(Skip::Undefined),
            () if within(self.unfinished) => Fate::Skipped(Skip::Unfinished),
            () if within(self.discarded) => Fate::Discarded,
            () => Fate::Defined,
        }
    }
}

impl Row {
    pub fn lane(&self) -> Lane {
        match self.fate {
            Fate::Defined => {
                Lane::Value(std::array::from_fn(|k| (self.known >> k & 1 != 0).then_some(self.words[k])))
            }
            Fate::Discarded => Lane::Discarded,
            Fate::Skipped(Skip::Unfinished) => Lane::Unfinished,
            Fate::Skipped(_) => Lane::Undefined,
        }
    }

    /// With floats rounded as IEEE 754 has it, however others may round them. Missing words are zero.
    pub fn rounded(&self) -> Lane {
        match self.fate {
            Fate::Discarded => Lane::Discarded,
            Fate::Defined | Fate::Skipped(Skip::RoundedPath) if self.unset == 0 => {
                Lane::Value(self.words.map(Some))
            }
            _ => Lane::Undefined,
        }
    }

    /// Whether compiled code may give `actual` where the source gives this.
    pub fn admits(&self, actual: Lane) -> bool {
        match (self.fate, actual) {
            (Fate::Skipped(_), _) | (Fate::Discarded, Lane::Discarded) => true,
            (Fate::Defined, Lane::Value(_)) => self.admits_words(actual),
            _ => false,
        }
    }

    /// The same for whatever words both have.
    pub(crate) fn admits_words(&self, actual: Lane) -> bool {
        // Neither Direct3D nor Vulkan keeps the sign of a zero.
        let same = |k: usize, word: u32| {
            word == self.words[k]
                || self.floats >> k & 1 != 0 && word | self.words[k] == SIGN
                || self.truths >> k & 1 != 0 && word != 0 && self.words[k] != 0
                || self.bounds[k] > 0.0 && self.miss(k, word) <= self.bounds[k]
        };
        let Lane::Value(actual) = actual else { return true };
        (0..4).all(|k| self.known >> k & 1 == 0 || actual[k].is_some_and(|word| same(k, word)))
    }

    /// How far `word` is from the one with this index, as floats.
    pub fn miss(&self, index: usize, word: u32) -> f32 {
        (f32::from_bits(word) - f32::from_bits(self.words[index])).abs()
    }

    /// The invocations that wrote it.
    pub fn writers(&self) -> impl Iterator<Item = u32> {
        self.writers.into_iter().filter(|&writer| writer != NOBODY)
    }
}

impl Surface {
    pub fn lanes(&self) -> Vec<Lane> {
        self.rows.iter().map(Row::lane).collect()
    }
}

impl Place {
    /// As the source has it, such as `SV_Target1` or `results[2]`.
    pub fn name(self, interface: &Interface) -> String {
        let name = |view| interface.resource(view).0.element_name(interface.resource(view).1);
        match self {
            Self::Output(slot) => {
                let output = interface.outputs.iter().find(|output| output.slot == slot);
                output.map_or("SV_Target".into(), |output| output.semantic.clone())
            }
            Self::View(view) => name(view),
            Self::Counter(view) => format!("{}.counter", name(view)),
            Self::Threads => "threads".into(),
        }
    }

    /// How to read the words of a row.
    pub fn kinds(self, interface: &Interface, row: usize) -> [Kind; 4] {
        match self {
            Self::Output(slot) => {
                [interface.outputs.iter().find(|output| output.slot == slot).map_or(Kind::Uint, |it| it.kind);
                    4]
            }
            Self::View(view) => {
                let element = &interface.resource(view).0.element;
                std::array::from_fn(|k| element[(row * element.len().min(4) + k) % element.len()])
            }
            Self::Counter(_) | Self::Threads => [Kind::Uint; 4],
        }
    }
}

impl Observation {
    /// The rows of the first surface.
    pub fn lanes(&self) -> Vec<Lane> {
        self.surfaces[0].lanes()
    }

    pub fn surface(&self, place: Place) -> Option<&Surface> {
        self.surfaces.iter().find(|surface| surface.place == place)
    }

    /// Whether any invocation is in the set that `lanes` picks.
    pub fn any(&self, lanes: impl Fn(&Fates) -> u64) -> bool {
        self.fates.iter().any(|fates| lanes(fates) != 0)
    }

    /// Whether every invocation ended and was defined.
    pub fn is_whole(&self) -> bool {
        !self.any(|fates| fates.threads & !fates.judged())
    }

    /// Leaves out whatever `other` leaves undefined or unset.
    pub fn narrow_to(&mut self, other: Self) {
        self.fates.iter_mut().zip(&other.fates).for_each(|(own, other)| own.undefined |= other.undefined);
        for (own, other) in self.rows_mut().zip(other.rows()) {
            if other.fate == Fate::Skipped(Skip::Undefined) {
                own.fate = other.fate;
            }
            (own.known, own.unset) = (own.known & !other.unset, own.unset | other.unset);
        }
        self.narrowed_to = Some(other.into());
    }

    /// Whether several invocations used one counter, so that a device may give another order.
    pub fn depends_on_order(&self) -> bool {
        let mut views: Vec<View> = self.tickets.keys().map(|(view, _)| *view).collect();
        views.sort_unstable();
        views.windows(2).any(|pair| pair[0] == pair[1])
    }

    /// Whether a row was written, on either side, by an invocation that a correct compiler may make undefined and
    /// that is `gone` in the `code`.
    pub(crate) fn is_astray(&self, code: &Self, rows: [&Row; 2], gone: impl Fn(&Fates) -> u64) -> bool {
        rows.into_iter().flat_map(Row::writers).any(|writer| {
            let (batch, lane) = (writer as usize / LANES, writer as usize % LANES);
            self.fates.get(batch).is_some_and(|own| (own.fragile & gone(&code.fates[batch])) >> lane & 1 != 0)
        })
    }

    /// Where `code` does not refine this run of its source: the number of each such surface, with its rows.
    pub fn differences<'a>(&'a self, code: &'a Self) -> impl Iterator<Item = (usize, Vec<usize>)> + 'a {
        self.mismatches(code).take(if code.tangles.may_be_split { 0 } else { usize::MAX })
    }

    /// Whether `code` differs, but might not on a device that reconverges as little as its format allows.
    pub(crate) fn excuses(&self, code: &Self) -> bool {
        code.tangles.may_be_split && self.mismatches(code).next().is_some()
    }

    fn mismatches<'a>(&'a self, code: &'a Self) -> impl Iterator<Item = (usize, Vec<usize>)> + 'a {
        let differ = move |(expected, actual): (&Surface, &Surface)| {
            let rows = expected.rows.iter().zip(&actual.rows).enumerate();
            let wrong = rows.filter(|(_, (expected, actual))| {
                !expected.admits(actual.lane())
                    && !self.is_astray(code, [expected, actual], |it| it.undefined)
            });
            wrong.map(|(row, _)| row).collect::<Vec<_>>()
        };
        self.surfaces.iter().zip(&code.surfaces).map(differ).enumerate().filter(|(_, rows)| !rows.is_empty())
    }
}
