//! Summarises a loop by running one trip of it, from any state that the guesses about its head allow.
//!
//! The trip stands for every trip. Lanes that leave the loop go on as if it had been their last. Those that
//! come back to the head are dropped, and their state is noted, for [`induction`](super::induction) to check
//! that the guesses hold again.
//!
//! A compiler may start its loop later than the source does, so the cut may be made elsewhere: see [`Phase`]. "Head"
//! then means that place.

use std::collections::BTreeMap;

use hlslsmith_machine::ops::Binary;
use hlslsmith_machine::{Domain, State, Trip, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::fact::{Comparison, Fact};
use super::symbolic::{Bits, Symbolic};
use super::term::{Function, Mask, Term, Terms, Unknown, Word};

/// One value of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Held {
    Word(Word),
    Mask(Mask),
}

/// The parts of a [`Value`], each of which has its own guess.
pub(super) const PARTS: usize = 5;

impl Held {
    pub(super) fn parts(value: &Value<Symbolic<'_, '_>>) -> [Self; PARTS] {
        let Bits([low, high]) = value.bits;
        [
            Self::Word(low),
            Self::Word(high),
            Self::Mask(value.unset),
            Self::Mask(value.poison),
            Self::Mask(value.inexact),
        ]
    }

    pub(super) fn value<'a, 'd>(parts: &[Self]) -> Value<Symbolic<'a, 'd>> {
        let &[Self::Word(low), Self::Word(high), Self::Mask(unset), Self::Mask(poison), Self::Mask(inexact)] =
            parts
        else {
            unreachable!("a value is two words and three masks")
        };
        Value { bits: Bits([low, high]), unset, poison, inexact }
    }

    /// A mask reads as 1 or 0.
    pub(super) fn read(self, terms: &mut Terms, care: Mask) -> Term {
        match self {
            Self::Word(word) => terms.read(word, care),
            Self::Mask(mask) => {
                let (one, zero) = (terms.constant(1), terms.constant(0));
                terms.select(mask, one, zero, care)
            }
        }
    }
}

/// The guess about a value that changes from trip to trip. Any other keeps what it had before the loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Variable {
    /// Set if it is a Boolean: it is either zero or this.
    pub(super) truth: Option<u32>,
    /// Variables that share a name are equal, or equally true. A Boolean with no name is false.
    pub(super) name: Option<u32>,
    /// The bits that a word may have set. Code relies on the zeros above a short number or a field.
    pub(super) bits: u32,
}

/// Where a loop is cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Phase {
    /// The first trip is run as it is.
    pub(super) is_peeled: bool,
    /// The trip goes from this waypoint round to the same one.
    pub(super) rotation: Option<usize>,
}

/// How far the summary of a loop has come.
pub(super) enum Turn {
    /// It is cut at its head, and these lanes make the trip.
    Plain {
        site: usize,
        lanes: Mask,
    },
    /// The first trip is on its way to the waypoint.
    Approaching {
        site: usize,
        point: usize,
    },
    Running {
        point: usize,
        opened: Opened,
    },
    /// These lanes came round to the waypoint.
    Done(Mask),
}

/// A cut whose trip is running.
pub(super) struct Opened {
    cut: usize,
    outer: Option<usize>,
}

/// A loop in one place of the run: a function's loop has a place for each call.
#[derive(Default)]
pub(super) struct Place {
    /// By their index in the state.
    pub(super) variables: BTreeMap<usize, Variable>,
    pub(super) facts: Vec<Fact>,
    /// The number that it shares with its counterpart on the other side.
    pub(super) pairing: Option<usize>,
}

/// One trip of a loop, as it was run.
pub(super) struct Cut {
    pub(super) place: usize,
    pub(super) site: usize,
    /// It is one of the [`Cutter::ignored`] loops, or inside one.
    pub(super) is_ignored: bool,
    pub(super) entering: Mask,
    pub(super) back: Mask,
    /// The whole state before the loop.
    pub(super) before: Vec<Held>,
    /// Those that the trip made, outside the loops within it.
    pub(super) comparisons: Vec<Comparison>,
    /// For each value that is a variable or that the trip wrote: what it was before the loop and after the trip.
    pub(super) changes: BTreeMap<usize, [Held; 2]>,
}

/// The loops of one side. Sites name loops of the text.
#[derive(Default)]
pub(super) struct Cutter {
    /// Sites that are unwound instead.
    pub(super) unwound: FxHashSet<usize>,
    /// Sites that have no counterpart on the other side.
    pub(super) ignored: FxHashSet<usize>,
    /// By site. Any other is cut at its head.
    pub(super) phases: FxHashMap<usize, Phase>,
    /// By site, the first waypoint that some lanes were seen not to reach.
    pub(super) exits: FxHashMap<usize, usize>,
    pub(super) places: Vec<Place>,
    /// Places by the place around them, their site, and how often that site was reached there before.
    paths: FxHashMap<(Option<usize>, usize, u32), usize>,
    /// The cuts of the latest run, in the order that they began.
    pub(super) cuts: Vec<Cut>,
    /// An unwound site that did not end in the latest run.
    pub(super) overran: Option<usize>,
    /// In the latest run, lanes went round a loop and missed the waypoint at which it is cut.
    pub(super) has_missed: bool,
    visits: FxHashMap<(Option<usize>, usize), u32>,
    /// The cut whose trip is running.
    open: Option<usize>,
}

impl Cutter {
    pub(super) fn cuts(&self, site: usize) -> bool {
        !self.unwound.contains(&site)
    }

    pub(super) fn forget_run(&mut self) {
        self.cuts.clear();
        self.visits.clear();
        (self.overran, self.has_missed) = (None, false);
    }

    pub(super) fn note_comparison(&mut self, comparison: Comparison) {
        if let Some(cut) = self.open {
            self.cuts[cut].comparisons.push(comparison);
        }
    }

    /// Returns the new cut's index.
    fn begin(&mut self, site: usize, entering: Mask, before: Vec<Held>) -> usize {
        let outer = self.open.map(|cut| &self.cuts[cut]);
        let is_ignored = self.ignored.contains(&site) || outer.is_some_and(|outer| outer.is_ignored);
        let around = outer.map(|outer| outer.place);
        let visits = self.visits.entry((around, site)).or_default();
        *visits += 1;
        let place = *self.paths.entry((around, site, *visits)).or_insert_with(|| {
            self.places.push(Place::default());
            self.places.len() - 1
        });
        let (comparisons, changes) = Default::default();
        self.cuts.push(Cut {
            place,
            site,
            is_ignored,
            entering,
            back: Mask::NONE,
            before,
            comparisons,
            changes,
        });
        self.cuts.len() - 1
    }
}

/// Returns the lanes that come back to the head.
pub(super) fn summarise<'a, 'd>(
    domain: &mut Symbolic<'a, 'd>,
    site: usize,
    state: &mut State<Symbolic<'a, 'd>>,
    entering: Mask,
    trip: &mut Trip<'_, Symbolic<'a, 'd>>,
) -> Mask {
    let phase = cutter(domain).phases.get(&site).copied().unwrap_or_default();
    let mut run = |domain: &mut Symbolic<'a, 'd>, state: &mut State<_>, lanes| {
        let back = if lanes == Mask::NONE { lanes } else { trip(domain, state, lanes) };
        domain.followed(back)
    };
    let entering = if phase.is_peeled { run(domain, state, entering) } else { entering };
    let Some(point) = phase.rotation else {
        let (opened, lanes) = open(domain, site, state, entering);
        domain.turn = Some(Turn::Plain { site, lanes });
        let back = run(domain, state, lanes);
        close(domain, opened, state, back);
        return back;
    };
    domain.turn = Some(Turn::Approaching { site, point });
    let mut running = run(domain, state, entering);
    if let Some(Turn::Running { .. }) = domain.turn {
        running = run(domain, state, running);
    }
    cutter(domain).has_missed |= running != Mask::NONE;
    match domain.turn.take() {
        Some(Turn::Done(back)) => domain.or(back, running),
        Some(Turn::Running { opened, .. }) => {
            close(domain, opened, state, Mask::NONE);
            running
        }
        _ => running,
    }
}

/// A trip of the innermost loop is at a waypoint. Returns the lanes that go on.
pub(super) fn pass<'a, 'd>(
    domain: &mut Symbolic<'a, 'd>,
    here: usize,
    state: &mut State<Symbolic<'a, 'd>>,
    mask: Mask,
) -> Mask {
    let Some(turn) = domain.turn.take() else { return mask };
    let present = domain.followed(mask);
    let (turn, lanes) = match turn {
        Turn::Plain { site, lanes } => {
            if present != domain.followed(lanes) {
                cutter(domain).exits.entry(site).or_insert(here);
            }
            (turn, mask)
        }
        Turn::Approaching { site, point } if point == here && present != Mask::NONE => {
            let (opened, lanes) = open(domain, site, state, present);
            (Turn::Running { point, opened }, lanes)
        }
        Turn::Running { point, opened } if point == here => {
            close(domain, opened, state, present);
            (Turn::Done(present), Mask::NONE)
        }
        _ => (turn, mask),
    };
    domain.turn = Some(turn);
    lanes
}

/// Replaces the state by any that the guesses allow. Also returns the lanes in which the facts hold of it.
fn open<'a, 'd>(
    domain: &mut Symbolic<'a, 'd>,
    site: usize,
    state: &mut State<Symbolic<'a, 'd>>,
    entering: Mask,
) -> (Opened, Mask) {
    let before = snapshot(domain, state);
    let loops = cutter(domain);
    let cut = loops.begin(site, entering, before.clone());
    let outer = loops.open.replace(cut);
    let place = &loops.places[loops.cuts[cut].place];
    let (variables, facts) = (place.variables.clone(), place.facts.clone());

    let mut at_head = before.clone();
    let first_of_memory = state.flags.len() + PARTS * state.cells.len();
    for (&index, &variable) in &variables {
        let probe = index.checked_sub(first_of_memory).and_then(|it| domain.forget(it, variable, entering));
        at_head[index] = loosen(domain.terms(), before[index], variable, entering, probe);
    }
    let terms = domain.terms();
    let lanes = facts.iter().fold(entering, |lanes, fact| {
        let holds = fact.holds(terms, |index| at_head[index], &before, entering);
        terms.masks.and(lanes, holds)
    });
    let impossible = domain.without(entering, lanes);
    domain.impossible = domain.or(domain.impossible, impossible);
    domain.followed = domain.without(domain.followed, impossible);
    restore(domain, state, at_head);
    (Opened { cut, outer }, lanes)
}

fn close<'a, 'd>(
    domain: &mut Symbolic<'a, 'd>,
    Opened { cut, outer }: Opened,
    state: &State<Symbolic<'a, 'd>>,
    back: Mask,
) {
    let (after, loops) = (snapshot(domain, state), cutter(domain));
    loops.open = outer;
    let cut = &mut loops.cuts[cut];
    let variables = &loops.places[cut.place].variables;
    let values = cut.before.iter().zip(after).map(|(&before, after)| [before, after]).enumerate();
    cut.changes =
        values.filter(|(index, [before, after])| before != after || variables.contains_key(index)).collect();
    cut.back = back;
}

fn cutter<'s>(domain: &'s mut Symbolic<'_, '_>) -> &'s mut Cutter {
    domain.setup.cutter.as_mut().expect("only a domain with a cutter summarises loops")
}

/// Puts `variable` in the place of `old`, in `lanes`. One that stands for memory is taken at an `address`.
pub(super) fn loosen(
    terms: &mut Terms,
    old: Held,
    variable: Variable,
    lanes: Mask,
    address: Option<Term>,
) -> Held {
    let zero = terms.constant(0);
    let free = variable.name.map_or(zero, |name| match address {
        Some(address) => terms.apply(Function::Head(name), &[address]),
        None => terms.unknown(Unknown::Head(name)),
    });
    match (old, variable.truth) {
        (Held::Word(old), None) => {
            let bits = terms.constant(variable.bits);
            let word = terms.binary(Binary::And, free, bits);
            Held::Word(terms.store(lanes, word, old))
        }
        (Held::Word(old), Some(truth)) => {
            let (holds, truth) = (terms.is_set(free), terms.constant(truth));
            let boolean = terms.select(holds, truth, zero, Mask::ALL);
            Held::Word(terms.store(lanes, boolean, old))
        }
        (Held::Mask(old), _) => {
            let holds = terms.is_set(free);
            Held::Mask(terms.masks.select(lanes, holds, old))
        }
    }
}

fn snapshot<'a, 'd>(domain: &Symbolic<'a, 'd>, state: &State<Symbolic<'a, 'd>>) -> Vec<Held> {
    let own = domain.stored.iter().flat_map(|it| &it.cells).chain([&domain.history]);
    let cells = state.cells.iter().chain(own).flat_map(Held::parts);
    state.flags.iter().copied().map(Held::Mask).chain(cells).collect()
}

fn restore<'a, 'd>(domain: &mut Symbolic<'a, 'd>, state: &mut State<Symbolic<'a, 'd>>, snapshot: Vec<Held>) {
    let (flags, cells) = snapshot.split_at(state.flags.len());
    for (flag, held) in state.flags.iter_mut().zip(flags) {
        let &Held::Mask(mask) = held else { unreachable!("flags are masks") };
        *flag = mask;
    }
    let own = domain.stored.iter_mut().flat_map(|it| &mut it.cells).chain([&mut domain.history]);
    for (cell, parts) in state.cells.iter_mut().chain(own).zip(cells.chunks(PARTS)) {
        *cell = Held::value(parts);
    }
}
