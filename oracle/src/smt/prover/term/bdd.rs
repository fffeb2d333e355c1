//! Masks as binary decision diagrams over comparisons.
//!
//! A diagram is canonical, so two path conditions that are the same Boolean function of the same comparisons
//! are the same [`Mask`], whatever branches, flags and jumps computed them. Comparisons are tested in the order
//! of their creation, which is the order of execution: a diagram is then about as wide as the shader has
//! control states.

use std::ops::Not;

use rustc_hash::FxHashMap;

use super::Term;
use super::budget::Budget;

/// A condition. The lowest bit negates the node that the others name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Mask(u32);

impl Mask {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(1);

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 != 0
    }

    /// The same for a mask and its negation.
    pub(crate) fn node(self) -> usize {
        self.0 as usize >> 1
    }

    fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl From<bool> for Mask {
    fn from(holds: bool) -> Self {
        Self(holds.into())
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// `atom ? then : otherwise`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Decision {
    pub(crate) atom: Term,
    pub(crate) then: Mask,
    pub(crate) otherwise: Mask,
}

pub(crate) struct Masks {
    /// `otherwise` is never negated here, which makes negation canonical.
    nodes: Vec<Decision>,
    unique: FxHashMap<Decision, Mask>,
    conjunctions: FxHashMap<(Mask, Mask), Mask>,
    constrained: FxHashMap<(Mask, Mask), Mask>,
    pub(crate) budget: Budget,
}

impl Masks {
    pub(super) fn new(budget: Budget) -> Self {
        let terminal = Decision { atom: Term(u32::MAX), then: Mask::NONE, otherwise: Mask::NONE };
        Self {
            nodes: vec![terminal],
            unique: FxHashMap::default(),
            conjunctions: FxHashMap::default(),
            constrained: FxHashMap::default(),
            budget,
        }
    }

    /// The first decision of `mask`, unless it is all or none.
    pub(crate) fn decision(&self, mask: Mask) -> Option<Decision> {
        let atom = self.nodes[mask.node()].atom;
        let (then, otherwise) = self.branches(mask, atom);
        (mask.node() != 0).then_some(Decision { atom, then, otherwise })
    }

    /// `then` and `otherwise` may test only atoms that are newer than `atom`.
    pub(super) fn decide(&mut self, atom: Term, then: Mask, otherwise: Mask) -> Mask {
        if then == otherwise {
            return then;
        }
        let negate = otherwise.is_negated();
        let node = Decision { atom, then: then.negated_if(negate), otherwise: otherwise.negated_if(negate) };
        let mask = self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Mask((self.nodes.len() as u32 - 1) << 1)
        });
        mask.negated_if(negate)
    }

    pub(crate) fn and(&mut self, a: Mask, b: Mask) -> Mask {
        let (a, b) = (a.min(b), a.max(b));
        if a == Mask::NONE || a == !b {
            return Mask::NONE;
        }
        if a == Mask::ALL || a == b {
            return b;
        }
        if let Some(&known) = self.conjunctions.get(&(a, b)) {
            return known;
        }
        if !self.budget.spend(1) {
            return Mask::NONE;
        }
        let atom = self.first_atom(a, b);
        let ((a_then, a_otherwise), (b_then, b_otherwise)) = (self.branches(a, atom), self.branches(b, atom));
        let (then, otherwise) = (self.and(a_then, b_then), self.and(a_otherwise, b_otherwise));
        let result = self.decide(atom, then, otherwise);
        self.conjunctions.insert((a, b), result);
        result
    }

    pub(crate) fn or(&mut self, a: Mask, b: Mask) -> Mask {
        !self.and(!a, !b)
    }

    pub(crate) fn select(&mut self, condition: Mask, then: Mask, otherwise: Mask) -> Mask {
        let (then, otherwise) = (self.and(condition, then), self.and(!condition, otherwise));
        self.or(then, otherwise)
    }

    pub(crate) fn xor(&mut self, a: Mask, b: Mask) -> Mask {
        self.select(a, !b, b)
    }

    /// A mask that equals `mask` within `care`: Coudert and Madre's generalised cofactor.
    ///
    /// Masks that are equal within `care` give the same result, and the operation commutes with `and` and `not`.
    pub(crate) fn constrain(&mut self, mask: Mask, care: Mask) -> Mask {
        if mask.node() == 0 || care.node() == 0 {
            return mask;
        }
        if mask.node() == care.node() {
            return (mask == care).into();
        }
        if mask.is_negated() {
            return !self.constrain(!mask, care);
        }
        if let Some(&known) = self.constrained.get(&(mask, care)) {
            return known;
        }
        if !self.budget.spend(1) {
            return Mask::NONE;
        }
        let atom = self.first_atom(mask, care);
        let (then, otherwise) = self.branches(mask, atom);
        let result = match self.branches(care, atom) {
            (care, Mask::NONE) => self.constrain(then, care),
            (Mask::NONE, care) => self.constrain(otherwise, care),
            (care_then, care_otherwise) => {
                let (then, otherwise) =
                    (self.constrain(then, care_then), self.constrain(otherwise, care_otherwise));
                self.decide(atom, then, otherwise)
            }
        };
        self.constrained.insert((mask, care), result);
        result
    }

    fn first_atom(&self, a: Mask, b: Mask) -> Term {
        self.nodes[a.node()].atom.min(self.nodes[b.node()].atom)
    }

    /// `mask` where `atom` holds and where it does not. It tests no older atom.
    fn branches(&self, mask: Mask, atom: Term) -> (Mask, Mask) {
        let node = self.nodes[mask.node()];
        if node.atom == atom {
            (node.then.negated_if(mask.is_negated()), node.otherwise.negated_if(mask.is_negated()))
        } else {
            (mask, mask)
        }
    }
}
