//! Summarises a loop by running one trip of it, from any state that the guesses about its head allow.
//!
//! The trip stands for every trip. Lanes that leave the loop go on as if it had been their last. Those that
//! come back to the head are dropped, and their state is noted, for [`induction`](super::induction) to check
//! that the guesses hold again.

use std::collections::BTreeMap;

use hlslsmith_reference::{Domain, State, Trip, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::symbolic::Symbolic;
use super::term::{Mask, Term, Terms, Unknown, Word};

/// One value of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Held {
    Word(Word),
    Mask(Mask),
}

impl Held {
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
}

/// A loop in one place of the run: a function's loop has a place for each call.
#[derive(Default)]
pub(super) struct Place {
    /// By their index in the state.
    pub(super) variables: BTreeMap<usize, Variable>,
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
    pub(super) places: Vec<Place>,
    /// Places by the place around them, their site, and how often that site was reached there before.
    paths: FxHashMap<(Option<usize>, usize, u32), usize>,
    /// The cuts of the latest run, in the order that they began.
    pub(super) cuts: Vec<Cut>,
    /// An unwound site that did not end in the latest run.
    pub(super) overran: Option<usize>,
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
        self.overran = None;
    }

    /// Returns the new cut's index.
    fn begin(&mut self, site: usize, entering: Mask) -> usize {
        let outer = self.open.map(|cut| &self.cuts[cut]);
        let is_ignored = self.ignored.contains(&site) || outer.is_some_and(|outer| outer.is_ignored);
        let around = outer.map(|outer| outer.place);
        let visits = self.visits.entry((around, site)).or_default();
        *visits += 1;
        let place = *self.paths.entry((around, site, *visits)).or_insert_with(|| {
            self.places.push(Place::default());
            self.places.len() - 1
        });
        self.cuts.push(Cut { place, site, is_ignored, entering, back: Mask::NONE, changes: BTreeMap::new() });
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
    let loops = cutter(domain);
    let cut = loops.begin(site, entering);
    let outer = loops.open.replace(cut);
    let variables = loops.places[loops.cuts[cut].place].variables.clone();

    let before = snapshot(domain, state);
    let mut at_head = before.clone();
    for (&index, &variable) in &variables {
        at_head[index] = loosen(domain.terms(), before[index], variable, entering);
    }
    restore(domain, state, at_head);
    let back = trip(domain, state, entering);
    let back = domain.and(back, domain.followed);

    let values = before.into_iter().zip(snapshot(domain, state)).map(|(before, after)| [before, after]);
    let changes = values
        .enumerate()
        .filter(|(index, [before, after])| before != after || variables.contains_key(index));
    let loops = cutter(domain);
    loops.open = outer;
    loops.cuts[cut].back = back;
    loops.cuts[cut].changes = changes.collect();
    back
}

fn cutter<'s>(domain: &'s mut Symbolic<'_, '_>) -> &'s mut Cutter {
    domain.setup.cutter.as_mut().expect("only a domain with a cutter summarises loops")
}

/// Puts `variable` in the place of `old`, in `lanes`.
fn loosen(terms: &mut Terms, old: Held, variable: Variable, lanes: Mask) -> Held {
    let zero = terms.constant(0);
    let free = variable.name.map_or(zero, |name| terms.unknown(Unknown::Head(name)));
    match (old, variable.truth) {
        (Held::Word(old), None) => Held::Word(terms.store(lanes, free, old)),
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
    let cells = state.cells.iter().chain(&domain.element);
    let cells = cells.flat_map(|cell| {
        [Held::Word(cell.bits), Held::Mask(cell.unset), Held::Mask(cell.poison), Held::Mask(cell.inexact)]
    });
    state.flags.iter().copied().map(Held::Mask).chain(cells).collect()
}

fn restore<'a, 'd>(domain: &mut Symbolic<'a, 'd>, state: &mut State<Symbolic<'a, 'd>>, snapshot: Vec<Held>) {
    let (flags, cells) = snapshot.split_at(state.flags.len());
    for (flag, held) in state.flags.iter_mut().zip(flags) {
        let &Held::Mask(mask) = held else { unreachable!("flags are masks") };
        *flag = mask;
    }
    for (cell, held) in state.cells.iter_mut().chain(&mut domain.element).zip(cells.chunks(4)) {
        let &[Held::Word(bits), Held::Mask(unset), Held::Mask(poison), Held::Mask(inexact)] = held else {
            unreachable!("a cell is a word and three masks")
        };
        *cell = Value { bits, unset, poison, inexact };
    }
}
