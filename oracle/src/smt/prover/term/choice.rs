//! Values that depend on the path taken.
//!
//! A masked store is only noted. Reading a variable resolves its stores for the lanes that read it, into one
//! flat choice whose masks are constrained to those lanes. The result depends only on which term reaches which
//! of those lanes, so it is the same whether the code used branches, selects, flags or temporaries.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Mask, Node, Term, Terms};

/// The most cases that an operation on choices between known terms is spread over.
const MOST_SPREAD: usize = 12;

/// What a variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Term(Term),
    /// The result of this masked store.
    Stored(u32),
}

#[derive(Clone, Copy)]
struct Store {
    mask: Mask,
    value: Term,
    old: Word,
}

#[derive(Default)]
pub(super) struct Stores {
    list: Vec<Store>,
    read: FxHashMap<(u32, Mask), Term>,
}

pub(super) type Cases = Rc<[(Mask, Term)]>;

impl Terms {
    /// `value` in the lanes of `mask`, and `old` in the others.
    pub(crate) fn store(&mut self, mask: Mask, value: Term, mut old: Word) -> Word {
        if mask == Mask::ALL || old == Word::Term(value) {
            return Word::Term(value);
        }
        if let Word::Stored(index) = old
            && self.stores.list[index as usize].mask == mask
        {
            old = self.stores.list[index as usize].old;
        }
        self.masks.budget.spend(1);
        self.stores.list.push(Store { mask, value, old });
        Word::Stored(self.stores.list.len() as u32 - 1)
    }

    /// A term that equals `word` within `care`.
    pub(crate) fn read(&mut self, word: Word, care: Mask) -> Term {
        match word {
            Word::Term(term) if !matches!(self.node(term), Node::Choice(_)) => term,
            Word::Term(term) => self.choice(vec![(Mask::ALL, term)], care),
            Word::Stored(index) => {
                if let Some(&term) = self.stores.read.get(&(index, care)) {
                    return term;
                }
                let cases = self.reaching(word, care);
                let term = self.choice(cases, care);
                self.stores.read.insert((index, care), term);
                term
            }
        }
    }

    /// The stored values that reach some lane of `care`.
    fn reaching(&mut self, mut word: Word, care: Mask) -> Vec<(Mask, Term)> {
        let (mut cases, mut rest) = (Vec::new(), Mask::ALL);
        while rest != Mask::NONE {
            let Store { mask, value, old } = match word {
                Word::Term(value) => Store { mask: Mask::ALL, value, old: word },
                Word::Stored(index) => self.stores.list[index as usize],
            };
            let mask = self.masks.constrain(mask, care);
            cases.push((self.masks.and(rest, mask), value));
            rest = self.masks.and(rest, !mask);
            word = old;
        }
        cases
    }

    pub(crate) fn select(&mut self, mask: Mask, then: Term, otherwise: Term, care: Mask) -> Term {
        let mask =
            if self.are_opposite(then, otherwise) { self.by_sign(mask, then, otherwise) } else { mask };
        let mask = self.masks.constrain(mask, care);
        self.choice(vec![(mask, then), (!mask, otherwise)], care)
    }

    /// A term that within `care` equals each case's term where its mask holds. Exactly one mask holds anywhere.
    pub(crate) fn choice(&mut self, cases: Vec<(Mask, Term)>, care: Mask) -> Term {
        let mut flat: Vec<(Mask, Term)> = Vec::with_capacity(cases.len());
        for (outer, term) in cases.into_iter().filter(|&(mask, _)| mask != Mask::NONE) {
            for &(inner, term) in self.cases(term).iter() {
                let inner = self.masks.constrain(inner, care);
                flat.push((self.masks.and(outer, inner), term));
            }
        }
        flat.retain(|&(mask, _)| mask != Mask::NONE);
        flat.sort_by_key(|&(_, term)| term);
        flat.dedup_by(|(mask, term), (kept_mask, kept)| {
            if term == kept {
                *kept_mask = self.masks.or(*kept_mask, *mask);
            }
            term == kept
        });
        match flat[..] {
            // Masks come out empty once the budget is spent.
            [] => self.constant(0),
            [(_, term)] => term,
            _ => self.intern(Node::Choice(flat.into())),
        }
    }

    /// The terms that `term` chooses between, which is just itself unless it is a choice.
    pub(crate) fn cases(&self, term: Term) -> Cases {
        match self.node(term) {
            Node::Choice(cases) => cases.clone(),
            _ => Rc::new([(Mask::ALL, term)]),
        }
    }

    /// Whether `term` is known on every path.
    pub(crate) fn is_decided(&self, term: Term) -> bool {
        self.cases(term).iter().all(|&(_, case)| self.is_known(case))
    }

    /// Every pair of cases that `a` and `b` can have together, if these are few and all known.
    ///
    /// Working on each pair turns Booleans back into masks, and keeps counters constant on every path.
    pub(super) fn known_pairs(&mut self, a: Term, b: Term) -> Option<Vec<(Mask, Term, Term)>> {
        let (left, right) = (self.cases(a), self.cases(b));
        let all_known = left.iter().chain(right.iter()).all(|&(_, term)| self.is_known(term));
        if !all_known || left.len().max(right.len()) > MOST_SPREAD {
            return None;
        }
        let mut pairs = Vec::new();
        for &(left_mask, a) in left.iter() {
            pairs.extend(right.iter().map(|&(mask, b)| (self.masks.and(left_mask, mask), a, b)));
        }
        pairs.retain(|&(mask, ..)| mask != Mask::NONE);
        (pairs.len() <= MOST_SPREAD).then_some(pairs)
    }
}
