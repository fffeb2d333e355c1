//! Settles a condition on a few small values by trying them all.
//!
//! This takes microseconds where the solver would spend seconds on the circuits of floats or of division.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::samples::{SAMPLES, Values, compute, set_of};
use super::{Mask, Node, Part, SampleSet, Term, Terms};

/// How far below the condition its small values are looked for.
const DEEPEST: u32 = 40;
/// The most combinations of values, times the parts that are computed for each.
const MOST_WORK: u64 = 1 << 21;
const WIDEST_LEAF: u32 = 1 << 12;

/// What a condition is computed from.
#[derive(Default)]
struct Cone {
    /// `None` for a part that has too many values, `Some(true)` for one whose values are tried.
    is_leaf: FxHashMap<Part, Option<bool>>,
    leaves: Vec<Term>,
    /// Each after its own parts.
    inner: Vec<Part>,
}

impl Terms {
    /// Whether `mask` is shown to hold nowhere.
    pub(crate) fn refutes(&self, mask: Mask) -> bool {
        // Looking deep keeps values related, and looking shallow keeps them few.
        [DEEPEST, 6, 3].into_iter().any(|depth| {
            let mut cone = Cone::default();
            cone.classify(self, mask.into(), depth) && cone.refutes(self, mask)
        })
    }
}

impl Cone {
    /// Returns whether the values of `part` can be tried, or computed from those that can.
    fn classify(&mut self, terms: &Terms, part: Part, depth: u32) -> bool {
        if let Some(known) = self.is_leaf.get(&part) {
            return known.is_some();
        }
        if self.is_leaf.len() as u64 > MOST_WORK >> 10 {
            return false;
        }
        let mut parts_within =
            |depth| parts(terms, part).into_iter().all(|it| self.classify(terms, it, depth));
        let is_leaf = match part {
            Part::Mask(_) => parts_within(depth).then_some(false),
            Part::Term(term) if terms.is_known(term) => parts_within(depth).then_some(false),
            Part::Term(term) => {
                let (range, is_free) =
                    (terms.range(term), matches!(terms.node(term), Node::Unknown(_) | Node::Apply(..)));
                if !is_free && depth > 0 && parts_within(depth - 1) {
                    Some(false)
                } else {
                    (range.most - range.least < WIDEST_LEAF).then_some(true)
                }
            }
        };
        self.is_leaf.insert(part, is_leaf);
        is_leaf.is_some()
    }

    fn gather(&mut self, terms: &Terms, part: Part) {
        match (self.is_leaf.remove(&part).flatten(), part) {
            (None, _) => {}
            (Some(true), Part::Term(term)) => self.leaves.push(term),
            (Some(_), _) => {
                parts(terms, part).into_iter().for_each(|it| self.gather(terms, it));
                self.inner.push(part);
            }
        }
    }

    fn refutes(mut self, terms: &Terms, mask: Mask) -> bool {
        self.gather(terms, mask.into());
        let count = |leaf: Term| u64::from(terms.range(leaf).most - terms.range(leaf).least) + 1;
        let combinations =
            self.leaves.iter().fold(1u64, |product, &leaf| product.saturating_mul(count(leaf)));
        if combinations.saturating_mul(self.inner.len() as u64) > MOST_WORK {
            return false;
        }
        let mut values: FxHashMap<Term, Values> = FxHashMap::default();
        let mut sets: FxHashMap<usize, SampleSet> = FxHashMap::default();
        let holds = |sets: &FxHashMap<usize, SampleSet>, mask: Mask| {
            if mask.is_negated() { !sets[&mask.node()] } else { sets[&mask.node()] }
        };
        (0..combinations as u32).step_by(SAMPLES).all(|first| {
            let mut stride = 1;
            for &leaf in &self.leaves {
                let (least, count) = (terms.range(leaf).least, count(leaf) as u32);
                values.insert(leaf, from_fn(|sample| least + (first + sample as u32) / stride % count));
                stride *= count;
            }
            for &part in &self.inner {
                match part {
                    Part::Term(term) => {
                        let computed = compute(terms.node(term), |it| &values[&it], |it| holds(&sets, it));
                        values.insert(term, computed);
                    }
                    Part::Mask(mask) => {
                        let set = terms.masks.decision(mask).map_or(0, |decision| {
                            let atom = set_of(&values[&decision.atom]);
                            atom & holds(&sets, decision.then) | !atom & holds(&sets, decision.otherwise)
                        });
                        sets.insert(mask.node(), set);
                    }
                }
            }
            holds(&sets, mask) == 0
        })
    }
}

fn parts(terms: &Terms, part: Part) -> Vec<Part> {
    match part {
        Part::Term(term) if matches!(terms.node(term), Node::Table(_)) => {
            (0..terms.lane_bits).map(|bit| Term(bit).into()).collect()
        }
        _ => terms.parts(part),
    }
}
