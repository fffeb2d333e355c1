//! The guesses about the state at the heads of loops, and how they are weakened.
//!
//! A value is first guessed not to change, then to be a Boolean, and at last to be anything. Across a pair of
//! loops, all words that matter start out equal, and all Booleans false. Such a class is split wherever its
//! members differ on entry or after a trip, which leaves the strongest equalities that are inductive.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cut::{Cut, Cutter, Held, Phase, Variable};
use super::miter::Miter;
use super::search::{Found, Need, Search};
use super::term::{Function, Mask, Node, Part, SampleSet, Term, Terms, Unknown};

/// A counter would otherwise gain one bit in each round.
const MOST_MISSES: u32 = 1;

/// Decides the claims of one round.
pub(super) struct Checker<'c, 'd> {
    pub(super) search: &'c mut Search<'d>,
    /// The lanes that the proof is about.
    pub(super) care: Mask,
    /// Unset, a claim that no sample contradicts passes, and leaves a doubt.
    pub(super) solves: bool,
    pub(super) has_doubts: bool,
}

impl Checker<'_, '_> {
    pub(super) fn never(&mut self, context: Mask, claim: Mask) -> bool {
        if self.solves {
            return self.search.find(context, claim, Need::Step) == Found::Nowhere;
        }
        let found = self.search.glance(context, claim);
        self.has_doubts |= found == Found::Unknown;
        !matches!(found, Found::At(_))
    }

    /// Whether `member` equals `leader` on entry and after a trip.
    fn follows(&mut self, member: &Member, leader: &Member) -> bool {
        // The source's own equalities help to decide where it is defined, so they may not lean on that.
        let care = if member.side == 0 { Mask::ALL } else { self.care };
        let terms = &mut self.search.terms;
        let contexts = member.lanes.map(|lanes| terms.masks.and(lanes, care));
        let pairs = [0, 1].map(|when| (contexts[when], member.values[when], leader.values[when]));
        let is_likely = |&(context, a, b): &(Mask, Term, Term)| match terms.samples_in(context) {
            // No sample gets here, so the others must do.
            0 => context == Mask::NONE || terms.samples_agreeing(a, b).count_ones() >= SampleSet::BITS / 4,
            samples => samples & !terms.samples_agreeing(a, b) == 0,
        };
        pairs.iter().all(is_likely)
            && pairs.into_iter().all(|(context, a, b)| {
                if self.solves && self.search.agree(a, b, context, Need::Guess) {
                    return true;
                }
                let differ = self.search.terms.differ(a, b);
                self.never(context, differ)
            })
    }
}

/// A variable in a class. Arrays hold what is so on entry, then after a trip.
#[derive(Clone, Copy)]
struct Member {
    side: usize,
    place: usize,
    index: usize,
    lanes: [Mask; 2],
    /// A Boolean is 0 or 1 here.
    values: [Term; 2],
}

#[derive(Default)]
pub(super) struct Guesses {
    /// The source's, then the compiled code's.
    pub(super) sides: [Cutter; 2],
    /// The names that several variables may share.
    classes: FxHashSet<u32>,
    /// The [`Variable::bits`] of a class, and how often they were found too few.
    bits: FxHashMap<u32, (u32, u32)>,
    names: u32,
}

impl Guesses {
    /// Starts again, with these sites of the source unwound or ignored, and the others cut so.
    pub(super) fn restart(
        &mut self,
        unwound: FxHashSet<usize>,
        ignored: FxHashSet<usize>,
        phases: FxHashMap<usize, Phase>,
    ) {
        self.sides = Default::default();
        let source = &mut self.sides[0];
        (source.unwound, source.ignored, source.phases) = (unwound, ignored, phases);
        self.classes.clear();
        self.bits.clear();
        // The same names give the same terms, which are then not built twice.
        self.names = 0;
    }

    /// Weakens the guesses that a value does not change, or is a Boolean. Returns whether any was wrong.
    pub(super) fn widen(&mut self, terms: &mut Terms) -> bool {
        let before = self.names;
        for Cutter { cuts, places, .. } in &mut self.sides {
            for cut in cuts.iter().filter(|cut| cut.back != Mask::NONE) {
                let variables = &mut places[cut.place].variables;
                for (&index, &held) in &cut.changes {
                    if let Some(truth) = widened(terms, cut, held, variables.get(&index)) {
                        variables.insert(index, Variable { truth, name: Some(self.names), bits: u32::MAX });
                        self.names += 1;
                    }
                }
            }
        }
        self.names != before
    }

    /// Puts the variables of each pair of loops in one class of words and one of Booleans, if they matter.
    pub(super) fn equate(&mut self, terms: &mut Terms, miter: &Miter) {
        let live = self.live_names(terms, miter);
        for place in self.sides.iter_mut().flat_map(|side| &mut side.places) {
            let Some(pairing) = place.pairing else { continue };
            let class = self.names + pairing as u32;
            self.classes.insert(class);
            for variable in
                place.variables.values_mut().filter(|it| it.name.is_some_and(|it| live.contains(&it)))
            {
                variable.name = variable.truth.is_none().then_some(class);
            }
        }
        self.names += self.classes.len() as u32;
    }

    /// The names that the verdict depends on, at once or after some trips. No name is shared yet.
    fn live_names(&self, terms: &mut Terms, miter: &Miter) -> FxHashSet<u32> {
        let mut roots = vec![miter.defined];
        roots.extend(miter.faults.iter().flat_map(|&(lanes, fault)| [lanes, fault]));
        roots.extend(miter.gaps.iter().flat_map(|&(_, lanes, gap)| [lanes, gap]));
        let mut sources: FxHashMap<u32, (&Cut, [Held; 2])> = FxHashMap::default();
        for side in &self.sides {
            for cut in &side.cuts {
                roots.extend([cut.entering, cut.back]);
                let variables = side.places[cut.place].variables.iter();
                sources
                    .extend(variables.filter_map(|(index, it)| Some((it.name?, (cut, cut.changes[index])))));
            }
        }
        let mut pending: Vec<Part> = roots.into_iter().map(Part::from).collect();
        let (mut seen, mut live) = (FxHashSet::default(), FxHashSet::default());
        while let Some(part) = pending.pop() {
            if !seen.insert(part) {
                continue;
            }
            pending.extend(terms.parts(part));
            if let Part::Term(term) = part
                && let Node::Unknown(Unknown::Head(name)) | Node::Apply(Function::Head(name), _) =
                    *terms.node(term)
            {
                live.insert(name);
                pending.extend(
                    sources
                        .get(&name)
                        .into_iter()
                        .flat_map(|&(cut, held)| read(terms, cut, held))
                        .map(Part::from),
                );
            }
        }
        live
    }

    /// Splits the classes whose members are not shown equal, and fits their bits. Returns whether any guess changed.
    pub(super) fn split(&mut self, checker: &mut Checker<'_, '_>) -> bool {
        let (before, mut has_new_bits) = (self.names, false);
        for ((_, name), members) in self.members(&mut checker.search.terms) {
            let falsehood = Member { values: [checker.search.terms.constant(0); 2], ..members[0] };
            let mut leaders = vec![(if name.is_some() { members[0] } else { falsehood }, name)];
            for member in members {
                let twin = leaders.iter().find(|(leader, _)| leader.values == member.values);
                let leader =
                    twin.or_else(|| leaders.iter().find(|(leader, _)| checker.follows(&member, leader)));
                let name = leader.map(|&(_, name)| name).unwrap_or_else(|| {
                    self.classes.insert(self.names);
                    leaders.push((member, Some(self.names)));
                    self.names += 1;
                    Some(self.names - 1)
                });
                // The others are equal to the leader, so they need no bits of their own.
                let own = leaders.iter().find(|leader| leader.1 == name).expect("each class has a leader").0;
                let bits = name.map_or(u32::MAX, |name| self.fit(name, &checker.search.terms, &own));
                let variables = &mut self.sides[member.side].places[member.place].variables;
                variables.entry(member.index).and_modify(|variable| {
                    has_new_bits |= variable.truth.is_none() && variable.bits != bits;
                    (variable.name, variable.bits) = (name, bits);
                });
            }
        }
        self.names != before || has_new_bits
    }

    /// Bits that hold the leader of a class on entry and after a trip.
    fn fit(&mut self, name: u32, terms: &Terms, leader: &Member) -> u32 {
        let needed = leader.values.iter().fold(0, |bits, &value| bits | terms.range(value).bits());
        let (bits, misses) = self.bits.entry(name).or_insert((needed, 0));
        if needed & !*bits != 0 {
            *misses += 1;
            *bits = if *misses > MOST_MISSES { u32::MAX } else { needed };
        }
        *bits
    }

    /// The classes of the latest run, by their pair of loops and their name. The source's members come first.
    fn members(&self, terms: &mut Terms) -> BTreeMap<(Option<usize>, Option<u32>), Vec<Member>> {
        let mut classes: BTreeMap<_, Vec<Member>> = BTreeMap::new();
        for (side, cutter) in self.sides.iter().enumerate() {
            for cut in &cutter.cuts {
                let place = &cutter.places[cut.place];
                let shared = place
                    .variables
                    .iter()
                    .filter(|(_, it)| it.name.is_none_or(|it| self.classes.contains(&it)));
                for (&index, variable) in shared {
                    let (lanes, mut values) =
                        ([cut.entering, cut.back], read(terms, cut, cut.changes[&index]));
                    if variable.truth.is_some() {
                        values = [0, 1]
                            .map(|when| Held::Mask(terms.is_set(values[when])).read(terms, lanes[when]));
                    }
                    let member = Member { side, place: cut.place, index, lanes, values };
                    classes.entry((place.pairing, variable.name)).or_default().push(member);
                }
            }
        }
        classes
    }
}

/// A value on entry to a loop, and after a trip that goes round.
fn read(terms: &mut Terms, cut: &Cut, [before, after]: [Held; 2]) -> [Term; 2] {
    [before.read(terms, cut.entering), after.read(terms, cut.back)]
}

/// If the `guess` about a value does not hold, the [`Variable::truth`] of the next one.
fn widened(terms: &mut Terms, cut: &Cut, held: [Held; 2], guess: Option<&Variable>) -> Option<Option<u32>> {
    match (guess, held[0]) {
        (Some(Variable { truth: None, .. }), _) | (Some(_), Held::Mask(_)) => return None,
        (None, _) if held[0].read(terms, cut.back) == held[1].read(terms, cut.back) => return None,
        _ => {}
    }
    let mut truth = guess.and_then(|guess| guess.truth);
    let cases = read(terms, cut, held).map(|value| terms.cases(value));
    let is_boolean = cases.iter().flat_map(|cases| cases.iter()).all(|&(_, case)| {
        terms.as_constant(case).is_some_and(|bits| bits == 0 || bits == *truth.get_or_insert(bits))
    });
    match (is_boolean, guess) {
        (true, Some(_)) => None,
        (true, None) => Some(truth),
        (false, _) => Some(None),
    }
}
