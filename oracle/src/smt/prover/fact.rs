//! Guesses about the order of a loop's counter, such as `i < n`.
//!
//! An optimiser relies on these when it tests `i != n` instead, or promises that `i + 1` does not wrap. They are made of
//! the source alone, and are shown without asking where it is defined.

use hlslsmith_machine::Width;
use hlslsmith_machine::ops::Compare;
use rustc_hash::FxHashSet;

use super::cut::{Cut, Cutter, Held};
use super::invariant::Checker;
use super::term::{Function, Halves, Mask, Node, Part, Terms, Unknown};

/// A loop gets facts from no more of its comparisons.
const MOST_BOUNDS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Comparison {
    pub(super) op: Compare,
    pub(super) width: Width,
    pub(super) operands: [Halves; 2],
}

/// It stays the same while the loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Bound {
    /// It depends on no loop's state.
    Term(Halves),
    /// What the state held at this index before the loop.
    Before(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    /// Of the variable, in the state.
    index: usize,
    op: Compare,
    width: Width,
    bound: Bound,
    is_bound_first: bool,
    is_negated: bool,
    /// It also holds if the variable is as it was before the loop, which may not have tested it yet.
    excuses_start: bool,
}

impl Fact {
    /// Where it holds of a `state`, within `lanes`.
    pub(super) fn holds(
        &self,
        terms: &mut Terms,
        state: impl Fn(usize) -> Held,
        before: &[Held],
        lanes: Mask,
    ) -> Mask {
        let mut earlier = |index: usize| [index, index + 1].map(|half| before[half].read(terms, lanes));
        let start = earlier(self.index);
        let bound = match self.bound {
            Bound::Term(halves) => halves,
            Bound::Before(index) => earlier(index),
        };
        let value = [self.index, self.index + 1].map(|half| state(half).read(terms, lanes));
        let (a, b) = if self.is_bound_first { (bound, value) } else { (value, bound) };
        let holds = terms.compare_integers(self.op, self.width, a, b);
        let holds = if self.is_negated { !holds } else { holds };
        if !self.excuses_start {
            return holds;
        }
        let is_start = terms.compare_integers(Compare::Eq, self.width, value, start);
        terms.masks.or(holds, is_start)
    }
}

/// Guesses all that may be so of the variables that the latest run compared with a bound. No name is shared yet.
pub(super) fn propose(terms: &mut Terms, side: &mut Cutter) {
    for cut in side.cuts.iter().filter(|cut| cut.back != Mask::NONE) {
        let place = &mut side.places[cut.place];
        let counter = |terms: &mut Terms, [low, _]: Halves| {
            let (term, _) = terms.without_offset(terms.unmasked(low));
            let &Node::Unknown(Unknown::Head(name)) = terms.node(term) else { return None };
            let index = place.variables.iter().find(|(_, it)| it.name == Some(name)).map(|(&index, _)| index);
            index.filter(|&index| is_low_half(cut, index))
        };
        // First come those that a trip must pass.
        let mut comparisons = cut.comparisons.clone();
        comparisons.retain(|it| matches!(it.op, Compare::Eq | Compare::ULt | Compare::SLt));
        comparisons.sort_by_cached_key(|&Comparison { op, width, operands: [a, b] }| {
            let holds = terms.compare_integers(op, width, a, b);
            let is_open = ![Mask::NONE, Mask::ALL].contains(&holds);
            !(is_open && [holds, !holds].iter().any(|&it| terms.masks.and(cut.back, it) == Mask::NONE))
        });
        comparisons.dedup();
        let sides = comparisons
            .iter()
            .flat_map(|it| [0, 1].map(|side| (it, it.operands[side], it.operands[1 - side])));
        let tests = sides.filter_map(|(it, a, b)| Some((it, counter(terms, a)?, bound(terms, cut, b)?)));
        let mut facts = Vec::new();
        for (&Comparison { op, width, .. }, index, bound) in tests.take(MOST_BOUNDS) {
            let orders: &[Compare] = if op == Compare::Eq { &[Compare::ULt, Compare::SLt] } else { &[op] };
            for (&op, is_bound_first) in orders.iter().flat_map(|op| [(op, false), (op, true)]) {
                let strict =
                    Fact { index, op, width, bound, is_bound_first, is_negated: false, excuses_start: false };
                let loose = Fact { is_negated: true, ..strict };
                let excused = [strict, loose].map(|fact| Fact { excuses_start: true, ..fact });
                let since_start = Fact { bound: Bound::Before(index), ..loose };
                facts.extend([strict, loose, since_start].into_iter().chain(excused));
            }
        }
        for fact in facts {
            if !place.facts.contains(&fact) {
                place.facts.push(fact);
            }
        }
    }
}

fn is_low_half(cut: &Cut, index: usize) -> bool {
    matches!(cut.before[index..], [Held::Word(_), Held::Word(_), ..])
}

/// What stands for `value` on every trip, or else for more than it ever is.
fn bound(terms: &mut Terms, cut: &Cut, value: Halves) -> Option<Bound> {
    if !has_state(terms, value) {
        return Some(Bound::Term(value));
    }
    let is_it =
        |&index: &usize| is_low_half(cut, index) && cut.before[index].read(terms, cut.entering) == value[0];
    (0..cut.before.len()).find(is_it).map(Bound::Before).or_else(|| {
        let above = terms.range(value[0]).most.checked_add(1)?;
        Some(Bound::Term([terms.constant(above), terms.zero()]))
    })
}

/// Whether `value` depends on the state at the head of some loop.
fn has_state(terms: &Terms, value: Halves) -> bool {
    let (mut pending, mut seen) = (value.map(Part::from).to_vec(), FxHashSet::default());
    while let Some(part) = pending.pop() {
        if let Part::Term(inner) = part
            && let Node::Unknown(Unknown::Head(_)) | Node::Apply(Function::Head(_), _) = terms.node(inner)
        {
            return true;
        }
        pending.extend(terms.parts(part).into_iter().filter(|&it| seen.insert(it)));
    }
    false
}

/// Drops the facts that are not shown to hold on entry and after a trip. Returns whether there was any.
pub(super) fn weaken(checker: &mut Checker<'_, '_>, side: &mut Cutter) -> bool {
    let mut has_dropped = false;
    for cut in &side.cuts {
        side.places[cut.place].facts.retain(|fact| {
            let is_kept = [cut.entering, cut.back].into_iter().enumerate().all(|(when, lanes)| {
                let state = |index| cut.changes.get(&index).map_or(cut.before[index], |held| held[when]);
                let holds = fact.holds(&mut checker.search.terms, state, &cut.before, lanes);
                checker.never(lanes, !holds)
            });
            has_dropped |= !is_kept;
            is_kept
        });
    }
    has_dropped
}
