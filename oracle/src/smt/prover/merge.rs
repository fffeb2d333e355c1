//! Replaces each new value of the compiled code by one of the source that equals it, as hardware equivalence
//! checkers do.
//!
//! Where the normal form misses a rewrite, everything computed from there on would differ too. So samples
//! suggest a twin at once, while the operands are still shared and the question is small.

use std::cmp::Reverse;

use hlslsmith_machine::ops::Compare;
use rustc_hash::{FxHashMap, FxHashSet};

use super::search::{Found, Need, Search};
use super::term::{Mask, Node, Part, SampleSet, Term, Terms};

/// How many of the likeliest twins are tried, first by cancelling alone and then with the solver.
const TRIES: [(usize, Need); 2] = [(8, Need::Idle), (2, Need::Guess)];

/// A comparison that the source made.
#[derive(Clone, Copy)]
struct Test {
    operands: [Term; 2],
    holds: Mask,
    /// The lanes that made it.
    home: Mask,
}

/// The values of one run of the source.
#[derive(Default)]
pub(super) struct Merger {
    /// Each with the lanes that computed it.
    words: Vec<(Term, Mask)>,
    tests: Vec<Test>,
    seen: FxHashSet<Part>,
    merged: FxHashMap<(Term, Mask), Term>,
    /// Set once the compiled code runs: what it does outside these lanes will not be looked at.
    pub(super) care: Option<Mask>,
}

impl Merger {
    /// A term that equals `term` in the lanes of `focus` that are cared about.
    pub(super) fn word(&mut self, search: &mut Search<'_>, term: Term, focus: Mask) -> Term {
        if search.terms.is_known(term) || self.seen.contains(&term.into()) {
            return term;
        }
        let Some(care) = self.care else {
            self.seen.insert(term.into());
            self.words.push((term, focus));
            return term;
        };
        if let Some(&merged) = self.merged.get(&(term, focus)) {
            return merged;
        }
        let merged = match search.terms.node(term).clone() {
            // Flattened code computes each case in more lanes than use it, so this is the first chance.
            Node::Choice(cases) => {
                let cases = cases.iter().map(|&(mask, case)| {
                    let focus = search.terms.masks.and(focus, mask);
                    (mask, self.word(search, case, focus))
                });
                let cases = cases.collect();
                let choice = search.terms.choice(cases, focus);
                // A choice between known terms is as settled as the tests that choose.
                let is_settled = self.seen.contains(&choice.into()) || search.terms.is_decided(choice);
                if is_settled { choice } else { self.twin(search, choice, focus, care) }
            }
            _ => self.twin(search, term, focus, care),
        };
        self.merged.insert((term, focus), merged);
        merged
    }

    fn twin(&self, search: &mut Search<'_>, term: Term, focus: Mask, care: Mask) -> Term {
        let terms = &mut search.terms;
        let care = terms.masks.and(focus, care);
        if care == Mask::NONE {
            return term;
        }
        let cared = terms.samples_in(care);
        let sample = (cared.trailing_zeros() % SampleSet::BITS) as usize;
        let bits = terms.values(term)[sample];
        let constant = terms.constant(bits);
        let twins = self.words.iter().copied().chain([(constant, Mask::NONE)]);
        let twins =
            twins.filter(|&(twin, home)| terms.values(twin)[sample] == bits || cared == 0 && home == focus);
        let mut twins: Vec<_> = twins
            .map(|(twin, home)| (twin, home == focus, terms.samples_agreeing(term, twin)))
            .filter(|&(_, is_home, agreeing)| {
                cared & !agreeing == 0 && (is_home || is_telling(cared, agreeing))
            })
            .collect();
        twins.reverse();
        twins.sort_by_key(|&(_, is_home, agreeing)| Reverse((is_home, agreeing.count_ones())));
        let found = TRIES.into_iter().find_map(|(tries, need)| {
            let tries = if cared == 0 && need == Need::Idle { usize::MAX } else { tries };
            let twins =
                twins.iter().filter(|&&(_, _, agreeing)| need == Need::Idle || is_telling(cared, agreeing));
            twins.take(tries).find(|&&(twin, ..)| search.agree(term, twin, care, need))
        });
        found.map_or(term, |&(twin, ..)| twin)
    }

    /// A mask that says how the `operands` compare, in the lanes of `focus` that are cared about.
    pub(super) fn test(
        &mut self,
        search: &mut Search<'_>,
        op: Compare,
        operands: [Term; 2],
        focus: Mask,
    ) -> Mask {
        let terms = &mut search.terms;
        let holds = terms.compare(op, operands[0], operands[1]);
        let care = terms.masks.and(focus, self.care.unwrap_or(Mask::ALL));
        let is_settled = [holds, !holds].iter().any(|&it| terms.masks.and(it, care) == Mask::NONE);
        if is_settled || operands.iter().all(|&it| terms.is_decided(it)) {
            return holds;
        }
        let is_seen = self.seen.contains(&holds.into());
        let merged = if is_seen { holds } else { self.by_operands(search, op, operands, holds, care) };
        let merged = if merged == holds && !is_seen { self.by_result(search, holds, care) } else { merged };
        if self.care.is_none() && merged == holds {
            self.seen.insert(merged.into());
            self.tests.push(Test { operands, holds: merged, home: focus });
        }
        merged
    }

    /// Compares the source's operands instead, in the lanes where the source compares equal ones.
    fn by_operands(
        &self,
        search: &mut Search<'_>,
        op: Compare,
        operands: [Term; 2],
        mut holds: Mask,
        mut care: Mask,
    ) -> Mask {
        for test in &self.tests {
            let terms = &mut search.terms;
            let cared = terms.samples_in(care) & terms.samples_in(test.home);
            let [a, b] = test.operands;
            let mut orders =
                [[a, b], [b, a]].into_iter().filter_map(|twins| pair(terms, operands, twins, cared));
            let Some(twins) = orders.next() else { continue };
            let shared = terms.masks.and(care, test.home);
            // The source's own tests are merged only where a compiler would drop them whole.
            if shared == Mask::NONE || shared != care && self.care.is_none() {
                continue;
            }
            if (0..2).all(|k| search.agree(operands[k], twins[k], shared, Need::Idle)) {
                let terms = &mut search.terms;
                let twin = terms.compare(op, twins[0], twins[1]);
                if shared == care && holds == terms.compare(op, operands[0], operands[1]) {
                    return twin;
                }
                holds = terms.masks.select(test.home, twin, holds);
                care = terms.masks.and(care, !test.home);
            }
        }
        holds
    }

    /// An older comparison that gives the same answers within `care`, or else `holds` itself.
    fn by_result(&self, search: &mut Search<'_>, holds: Mask, care: Mask) -> Mask {
        let terms = &mut search.terms;
        let (cared, samples) = (terms.samples_in(care), terms.samples_in(holds));
        let twins =
            self.tests.iter().map(|test| test.holds).chain([Mask::NONE]).flat_map(|twin| [twin, !twin]);
        let mut twins: Vec<_> = twins
            .map(|twin| (twin, !(samples ^ terms.samples_in(twin))))
            .filter(|&(_, agreeing)| cared & !agreeing == 0 && is_telling(cared, agreeing))
            .collect();
        twins.sort_by_key(|(_, agreeing)| agreeing.count_ones());
        let need = if self.care.is_some() { Need::Guess } else { Need::Hunch };
        let twin = twins.into_iter().rev().take(2).find(|&(twin, _)| {
            let differs = search.terms.masks.xor(holds, twin);
            search.find(care, differs, need) == Found::Nowhere
        });
        twin.map_or(holds, |(twin, _)| twin)
    }
}

/// Few samples get deep into a shader, and agreeing at those few means little.
fn is_telling(cared: SampleSet, agreeing: SampleSet) -> bool {
    cared.count_ones() >= 12 || agreeing.count_zeros() <= 8
}

/// What would stand for the `operands` if `twins` did, unless a `cared` sample refutes it. Constants stay.
fn pair(terms: &Terms, operands: [Term; 2], twins: [Term; 2], cared: SampleSet) -> Option<[Term; 2]> {
    let [a, b] = [0, 1].map(|k| match terms.as_constant(operands[k]) {
        Some(_) => terms.as_constant(twins[k]).map(|_| operands[k]),
        None => (cared & !terms.samples_agreeing(operands[k], twins[k]) == 0).then_some(twins[k]),
    });
    Some([a?, b?]).filter(|&twins| twins != operands)
}
