//! Shows two terms equal on a path by taking their difference apart.
//!
//! Code that was flattened or hoisted computes a value on more paths than the source does, so its term has
//! choices that the source's lacks. Within the source's path these resolve, and then the parts cancel. The
//! solver sees only what is left, one case at a time.

use std::collections::BTreeMap;

use super::search::{Found, Need, Search};
use super::term::{Mask, Node, Term, commutes};

/// The most differences that one question may take apart.
const FUEL: u32 = 300;
/// How many operations deep an operand is rebuilt for a path.
const NARROWING: u32 = 5;

struct Canceller<'c, 's> {
    search: &'c mut Search<'s>,
    /// For what does not cancel.
    need: Need,
    fuel: u32,
}

impl Search<'_> {
    /// Whether `a` and `b` are shown to be equal within `care`.
    pub(super) fn agree(&mut self, a: Term, b: Term, care: Mask, need: Need) -> bool {
        Canceller { search: self, need, fuel: FUEL }.agree(a, b, care)
    }
}

impl Canceller<'_, '_> {
    fn agree(&mut self, a: Term, b: Term, care: Mask) -> bool {
        if a == b || care == Mask::NONE || self.search.agreements.contains(&(a, b, care)) {
            return true;
        }
        let agree = self.look_alike(a, b, care) && self.is_zero(vec![(a, 1), (b, u32::MAX)], care);
        if agree {
            self.search.agreements.insert((a, b, care));
        }
        agree
    }

    fn look_alike(&mut self, a: Term, b: Term, care: Mask) -> bool {
        self.search.terms.samples_in(care) & !self.search.terms.samples_agreeing(a, b) == 0
    }

    /// Whether the sum of terms times their coefficients is zero within `care`.
    fn is_zero(&mut self, parts: Vec<(Term, u32)>, care: Mask) -> bool {
        if self.fuel == 0 || self.search.check().is_err() {
            return false;
        }
        self.fuel -= 1;
        let mut parts = self.expand(parts, care);
        self.cancel(&mut parts, care);
        let terms = &mut self.search.terms;
        if let Some(index) = parts.iter().position(|&(term, _)| matches!(terms.node(term), Node::Choice(_))) {
            return terms.cases(parts[index].0).iter().all(|&(mask, case)| {
                let care = self.search.terms.masks.and(care, mask);
                parts[index].0 = case;
                care == Mask::NONE || self.is_zero(parts.clone(), care)
            });
        }
        let narrowed: Vec<_> =
            parts.iter().map(|&(term, factor)| (terms.narrow(term, care, NARROWING), factor)).collect();
        if narrowed != parts {
            return self.is_zero(narrowed, care);
        }
        let rest = terms.is_not_zero(parts);
        self.search.find(care, rest, self.need) == Found::Nowhere
    }

    /// Opens sums, and choices that have only one case within `care`. The newest terms come first.
    fn expand(&mut self, parts: Vec<(Term, u32)>, care: Mask) -> Vec<(Term, u32)> {
        let terms = &mut self.search.terms;
        let (mut pending, mut opened, mut constant) = (BTreeMap::<Term, u32>::new(), Vec::new(), 0u32);
        let add = |pending: &mut BTreeMap<Term, u32>, term, factor: u32| {
            let total = pending.entry(term).or_default();
            *total = total.wrapping_add(factor);
        };
        parts.into_iter().for_each(|(term, factor)| add(&mut pending, term, factor));
        // Nothing older can cancel the newest term.
        while let Some((term, factor)) = pending.pop_last() {
            match terms.node(term).clone() {
                _ if factor == 0 => {}
                Node::Sum(inner, offset) => {
                    constant = constant.wrapping_add(offset.wrapping_mul(factor));
                    inner.iter().for_each(|&(term, it)| add(&mut pending, term, it.wrapping_mul(factor)));
                }
                Node::Choice(cases) => {
                    let mut live =
                        cases.iter().filter(|&&(mask, _)| terms.masks.and(mask, care) != Mask::NONE);
                    match (live.next(), live.next()) {
                        (Some(&(_, case)), None) => add(&mut pending, case, factor),
                        _ => opened.push((term, factor)),
                    }
                }
                _ => opened.push((term, factor)),
            }
        }
        opened.push((terms.constant(1), constant));
        opened
    }

    /// Removes pairs of terms that are equal and have opposite coefficients.
    fn cancel(&mut self, parts: &mut Vec<(Term, u32)>, care: Mask) {
        for first in 0..parts.len() {
            let (a, factor) = parts[first];
            if factor == 0 || self.search.terms.is_known(a) {
                continue;
            }
            let partner = (first + 1..parts.len()).find(|&second| {
                let (b, opposite) = parts[second];
                opposite == factor.wrapping_neg()
                    && self.look_alike(a, b, care)
                    && self.are_congruent(a, b, care)
            });
            if let Some(second) = partner {
                (parts[first].1, parts[second].1) = (0, 0);
            }
        }
        parts.retain(|&(_, factor)| factor != 0);
    }

    /// Whether `a` and `b` do the same to equal operands.
    fn are_congruent(&mut self, a: Term, b: Term, care: Mask) -> bool {
        match (self.search.terms.node(a).clone(), self.search.terms.node(b).clone()) {
            (Node::Unary(op, a), Node::Unary(other, b)) => op == other && self.agree(a, b, care),
            (Node::Binary(op, a, x), Node::Binary(other, b, y)) if op == other => {
                self.both_agree([a, x], [b, y], care) || commutes(op) && self.both_agree([a, x], [y, b], care)
            }
            (Node::Apply(function, left), Node::Apply(other, right)) => {
                function == other && left.iter().zip(&*right).all(|(&a, &b)| self.agree(a, b, care))
            }
            (
                Node::Half { operation, operands, is_high },
                Node::Half { operation: other, operands: twins, is_high: also },
            ) => {
                let mut pairs = operands.as_flattened().iter().zip(twins.as_flattened());
                (operation, is_high) == (other, also) && pairs.all(|(&a, &b)| self.agree(a, b, care))
            }
            (Node::Choice(left), Node::Choice(right)) => left.iter().all(|&(mask, a)| {
                let care = self.search.terms.masks.and(care, mask);
                right.iter().all(|&(mask, b)| {
                    let care = self.search.terms.masks.and(care, mask);
                    self.agree(a, b, care)
                })
            }),
            _ => false,
        }
    }

    fn both_agree(&mut self, [a, x]: [Term; 2], [b, y]: [Term; 2], care: Mask) -> bool {
        self.look_alike(x, y, care) && self.agree(a, b, care) && self.agree(x, y, care)
    }
}
