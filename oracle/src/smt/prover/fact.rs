//! Guesses about the order of a loop's counter, such as `i < n`.
//!
//! An optimiser relies on these when it tests `i != n` instead, or promises that `i + 1` does not wrap. They are made of
//! the source alone, and are shown without asking where it is defined.

use hlslsmith_machine::ops::Compare;
use rustc_hash::FxHashSet;

use super::cut::{Cut, Cutter, Held};
use super::invariant::Checker;
use super::term::{Function, Mask, Node, Part, Term, Terms, Unknown};

/// A loop gets facts from no more of its comparisons.
const MOST_BOUNDS: usize = 3;

/// It stays the same while the loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Bound {
    /// It depends on no loop's state.
    Term(Term),
    /// What the state held at this index before the loop.
    Before(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    /// Of the variable, in the state.
    pub(super) index: usize,
    op: Compare,
    bound: Bound,
    is_bound_first: bool,
    is_negated: bool,
    /// It also holds if the variable is as it was before the loop, which may not have tested it yet.
    excuses_start: bool,
}

impl Fact {
    /// Where it holds of the variable's `value`, within `lanes`.
    pub(super) fn holds(&self, terms: &mut Terms, value: Held, before: &[Held], lanes: Mask) -> Mask {
        let value = value.read(terms, lanes);
        let bound = match self.bound {
            Bound::Term(term) => term,
            Bound::Before(index) => before[index].read(terms, lanes),
        };
        let (a, b) = if self.is_bound_first { (bound, value) } else { (value, bound) };
        let holds = terms.compare(self.op, a, b);
        let holds = if self.is_negated { !holds } else { holds };
        if !self.excuses_start {
            return holds;
        }
        let start = before[self.index].read(terms, lanes);
        let is_start = terms.compare(Compare::Eq, value, start);
        terms.masks.or(holds, is_start)
    }
}

/// Guesses all that may be so of the variables that the latest run compared with a bound. No name is shared yet.
pub(super) fn propose(terms: &mut Terms, side: &mut Cutter) {
    for cut in side.cuts.iter().filter(|cut| cut.back != Mask::NONE) {
        let place = &mut side.places[cut.place];
        let counter = |terms: &mut Terms, term| {
            let (term, _) = terms.without_offset(term);
            let &Node::Unknown(Unknown::Head(name)) = terms.node(term) else { return None };
            place.variables.iter().find(|(_, it)| it.name == Some(name)).map(|(&index, _)| index)
        };
        let sides = cut.comparisons.iter().flat_map(|&(op, [a, b])| [(op, a, b), (op, b, a)]);
        let tests = sides.filter_map(|(op, a, b)| Some((op, counter(terms, a)?, bound(terms, cut, b)?)));
        let mut facts = Vec::new();
        for (op, index, bound) in tests.take(MOST_BOUNDS) {
            let orders: &[Compare] = match op {
                Compare::Eq => &[Compare::ULt, Compare::SLt],
                Compare::ULt => &[Compare::ULt],
                Compare::SLt => &[Compare::SLt],
                Compare::FEq | Compare::FLt | Compare::FLe => &[],
            };
            for (&op, is_bound_first) in orders.iter().flat_map(|op| [(op, false), (op, true)]) {
                let strict =
                    Fact { index, op, bound, is_bound_first, is_negated: false, excuses_start: false };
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

fn bound(terms: &mut Terms, cut: &Cut, term: Term) -> Option<Bound> {
    let (mut pending, mut seen) = (vec![Part::from(term)], FxHashSet::default());
    while let Some(part) = pending.pop() {
        if let Part::Term(inner) = part
            && let Node::Unknown(Unknown::Head(_)) | Node::Apply(Function::Head(_), _) = terms.node(inner)
        {
            let is_it = |held: &Held| matches!(held, Held::Word(_)) && held.read(terms, cut.entering) == term;
            return cut.before.iter().position(is_it).map(Bound::Before);
        }
        pending.extend(terms.parts(part).into_iter().filter(|&it| seen.insert(it)));
    }
    Some(Bound::Term(term))
}

/// Drops the facts that are not shown to hold on entry and after a trip. Returns whether there was any.
pub(super) fn weaken(checker: &mut Checker<'_, '_>, side: &mut Cutter) -> bool {
    let mut has_dropped = false;
    for cut in &side.cuts {
        side.places[cut.place].facts.retain(|fact| {
            let is_kept =
                [cut.entering, cut.back].into_iter().zip(cut.changes[&fact.index]).all(|(lanes, value)| {
                    let holds = fact.holds(&mut checker.search.terms, value, &cut.before, lanes);
                    checker.never(lanes, !holds)
                });
            has_dropped |= !is_kept;
            is_kept
        });
    }
    has_dropped
}
