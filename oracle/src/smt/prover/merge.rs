//! Replaces each new value by an older one that equals it, as hardware equivalence checkers do.
//!
//! Where the normal form misses a rewrite, everything computed from there on would differ too. So samples
//! suggest an older twin at once, while the operands are still shared and the query is small.

use hlslsmith_reference::ops::Compare;
use rustc_hash::FxHashSet;

use super::search::{Effort, Found, Search};
use super::term::{Mask, Part, SampleSet, Term};

/// How many of the likeliest twins the solver is asked about.
const TRIES: usize = 2;

/// The values of one run of the source and the compiled code.
#[derive(Default)]
pub(super) struct Merger {
    words: Vec<Term>,
    tests: Vec<Mask>,
    seen: FxHashSet<Part>,
}

impl Merger {
    /// A term that equals `term` within `care`.
    pub(super) fn word(&mut self, search: &mut Search<'_>, term: Term, care: Mask) -> Term {
        // A choice between known terms is as settled as the tests that choose.
        let terms = &mut search.terms;
        if terms.cases(term).iter().all(|&(_, case)| terms.is_known(case)) || self.seen.contains(&term.into())
        {
            return term;
        }
        let cared = terms.samples_in(care);
        let sample = (cared.trailing_zeros() % SampleSet::BITS) as usize;
        let bits = terms.values(term)[sample];
        let constant = terms.constant(bits);
        let twins =
            self.words.iter().copied().chain([constant]).filter(|&twin| terms.values(twin)[sample] == bits);
        let twins = likeliest(twins.map(|twin| (twin, terms.samples_agreeing(term, twin))), cared);
        let twin = twins.into_iter().find(|&twin| {
            let equal = search.terms.compare(Compare::Eq, term, twin);
            search.find(care, !equal, Effort::GUESS) == Found::Nowhere
        });
        twin.unwrap_or_else(|| {
            self.seen.insert(term.into());
            self.words.push(term);
            term
        })
    }

    /// A mask that equals the comparison `test` within `care`.
    pub(super) fn test(&mut self, search: &mut Search<'_>, test: Mask, care: Mask) -> Mask {
        let terms = &mut search.terms;
        if [test, !test].iter().any(|&test| terms.masks.and(test, care) == Mask::NONE)
            || self.seen.contains(&test.into())
        {
            return test;
        }
        let (cared, holds) = (terms.samples_in(care), terms.samples_in(test));
        let twins = self.tests.iter().chain([&Mask::NONE]).flat_map(|&twin| [twin, !twin]);
        let twins = likeliest(twins.map(|twin| (twin, !(holds ^ terms.samples_in(twin)))), cared);
        let twin = twins.into_iter().find(|&twin| {
            let differs = search.terms.masks.xor(test, twin);
            search.find(care, differs, Effort::GUESS) == Found::Nowhere
        });
        twin.unwrap_or_else(|| {
            self.seen.insert(test.into());
            self.tests.push(test);
            test
        })
    }
}

/// The best of the twins that agree at every `cared` sample. Among equals, the last come first.
fn likeliest<T>(twins: impl Iterator<Item = (T, SampleSet)>, cared: SampleSet) -> Vec<T> {
    // Few samples get deep into a shader, and agreeing at those few means little.
    let is_likely = |agreeing: SampleSet| cared.count_ones() >= 12 || agreeing.count_zeros() <= 8;
    let mut twins: Vec<_> =
        twins.filter(|&(_, agreeing)| cared & !agreeing == 0 && is_likely(agreeing)).collect();
    twins.sort_by_key(|(_, agreeing)| agreeing.count_ones());
    twins.into_iter().rev().take(TRIES).map(|(twin, _)| twin).collect()
}
