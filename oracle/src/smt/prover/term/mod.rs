//! Hash-consed terms over 32-bit words, in a normal form that hides the usual differences between compilers.
//!
//! A term is a function of the lane, the inputs, what resources hold and the variables that stand for a loop's state. It is
//! older than every term that uses it. The constructors in [`arithmetic`], [`sum`], [`compare`] and [`choice`] rewrite as
//! they build, so code that is only spelled differently usually ends in the very same term.

mod arithmetic;
mod bdd;
mod budget;
mod choice;
mod compare;
mod enumerate;
mod fixed;
mod range;
mod samples;
mod spans;
mod sum;
mod wide;

use std::collections::BTreeMap;
use std::rc::Rc;

use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Access, Atomic, Exchange, Format, Kind, Operation, Shape, Slot, View};
use rustc_hash::FxHashMap;

pub(super) use arithmetic::commutes;
pub(super) use bdd::{Decision, Mask, Masks};
pub(super) use budget::{Budget, Stop, now};
pub(super) use choice::Word;
pub(super) use range::Range;
pub(super) use samples::{Input, SampleSet, Witness, edgy_word};
pub(super) use wide::Halves;

/// Operations on masks recurse once for each atom, so this bounds the stack.
const MOST_ATOMS: usize = 6000;
/// What a term and its samples take from the budget.
const TERM_UNITS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Term(pub(super) u32);

/// What a term may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Unknown {
    /// A bit of the lane's number. Bit k is the atom `Term(k)`.
    LaneBit(u32),
    /// A word of a constant buffer.
    Uniform(View, u32),
    /// A component of one of the lane's inputs.
    Varying(Slot, usize),
    /// The address at which the two sides' memory is compared. No path or value of theirs depends on it.
    Probe(View),
    /// Part of the state at a loop's head.
    Head(u32),
}

/// Nothing is known of it, but that equal arguments give equal results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Function {
    /// What a resource starts with, by address.
    Contents(View),
    /// Memory at a loop's head, by address.
    Head(u32),
    /// What a counter gives, by how often the lane has used it before.
    Ticket { view: View, goes_up: bool },
    /// A lane's history after a wave operation, by its operands and the history before.
    Said { exchange: Exchange, format: Format },
    /// A word of what other lanes give.
    Answer { exchange: Exchange, format: Format, word: usize },
    /// A lane's history after an atomic, by its operands and the history before.
    Updated { view: View, atomic: Atomic },
    /// A word that an atomic finds or leaves, by that history.
    Met { word: usize, is_left: bool },
    /// A channel of a sample or a gather. `roles` has a bit for each kind of operand that is given.
    Texel { access: Access, views: [Option<View>; 2], shape: Shape, kind: Kind, roles: u16, channel: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    Constant(u32),
    /// Depends on the lane alone, and so is known exactly, whatever operations made it.
    Table(Rc<[u32]>),
    Unknown(Unknown),
    Apply(Function, Rc<[Term]>),
    /// Terms in ascending order, each with a coefficient other than zero, and a constant.
    Sum(Rc<[(Term, u32)]>, u32),
    Unary(Unary, Term),
    Binary(Binary, Term, Term),
    /// The high 32 bits of a sum of 64.
    Carry(Rc<[(Halves, u64)]>, u64),
    /// 32 bits of the result of any other operation that is not of 32 bits alone.
    Half {
        operation: Operation,
        operands: Rc<[Halves; 2]>,
        is_high: bool,
    },
    /// 1 if the comparison holds, else 0. Masks test these, and no other term uses them.
    Atom(Compare, Term, Term),
    /// Two or more terms in ascending order, none a choice. Exactly one of the masks holds.
    Choice(Rc<[(Mask, Term)]>),
}

pub(super) struct Terms {
    pub(super) masks: Masks,
    /// There are two to the power of this many lanes.
    pub(super) lane_bits: u32,
    nodes: Vec<Node>,
    ranges: Vec<Range>,
    unique: FxHashMap<Node, Term>,
    atoms: usize,
    /// For each term, the constants that it has been compared with, and where it is below them.
    thresholds: FxHashMap<Term, BTreeMap<u32, Mask>>,
    stores: choice::Stores,
    fixed_floats: fixed::FixedFloats,
    samples: samples::Samples,
}

impl Terms {
    pub(super) fn new(budget: Budget, lane_bits: u32) -> Self {
        let mut terms = Self {
            masks: Masks::new(budget),
            lane_bits,
            nodes: Vec::new(),
            ranges: Vec::new(),
            unique: FxHashMap::default(),
            atoms: 0,
            thresholds: FxHashMap::default(),
            stores: choice::Stores::default(),
            fixed_floats: fixed::FixedFloats::default(),
            samples: samples::Samples::new(),
        };
        for bit in 0..lane_bits {
            terms.unknown(Unknown::LaneBit(bit));
        }
        terms.constant(0);
        terms
    }

    /// It is the first term after the bits of the lane.
    pub(super) fn zero(&self) -> Term {
        Term(self.lane_bits)
    }

    pub(super) fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    pub(super) fn range(&self, term: Term) -> Range {
        self.ranges[term.0 as usize]
    }

    pub(super) fn constant(&mut self, bits: u32) -> Term {
        self.intern(Node::Constant(bits))
    }

    pub(super) fn unknown(&mut self, unknown: Unknown) -> Term {
        self.intern(Node::Unknown(unknown))
    }

    pub(super) fn apply(&mut self, function: Function, arguments: &[Term]) -> Term {
        self.intern(Node::Apply(function, arguments.into()))
    }

    pub(super) fn table(&mut self, value: impl Fn(&Self, usize) -> u32) -> Term {
        let lanes: Rc<[u32]> = (0..1 << self.lane_bits).map(|lane| value(self, lane)).collect();
        if lanes.iter().all(|&bits| bits == lanes[0]) {
            return self.constant(lanes[0]);
        }
        self.masks.budget.spend(lanes.len() >> 7);
        self.intern(Node::Table(lanes))
    }

    pub(super) fn as_constant(&self, term: Term) -> Option<u32> {
        match self.node(term) {
            Node::Constant(bits) => Some(*bits),
            _ => None,
        }
    }

    /// Whether `term` depends on nothing but the lane.
    pub(super) fn is_known(&self, term: Term) -> bool {
        matches!(self.node(term), Node::Constant(_) | Node::Table(_))
    }

    /// Whether `term` is seen to be always 0 or `truth`.
    pub(super) fn is_boolean(&self, term: Term, truth: u32) -> bool {
        match self.node(term) {
            Node::Table(lanes) => lanes.iter().all(|&bits| bits == 0 || bits == truth),
            Node::Choice(cases) => cases.iter().all(|&(_, case)| self.is_boolean(case, truth)),
            _ => self.range(term).most <= u32::from(truth == 1) || self.as_constant(term) == Some(truth),
        }
    }

    /// The value in `lane` of a term that [is known](Self::is_known).
    fn known(&self, term: Term, lane: usize) -> u32 {
        match self.node(term) {
            Node::Constant(bits) => *bits,
            Node::Table(lanes) => lanes[lane],
            _ => unreachable!("the term is known"),
        }
    }

    /// The terms and masks that `part` is made of.
    pub(super) fn parts(&self, part: Part) -> Vec<Part> {
        match part {
            Part::Mask(mask) => self.masks.decision(mask).map_or_else(Vec::new, |decision| {
                vec![decision.atom.into(), decision.then.into(), decision.otherwise.into()]
            }),
            Part::Term(term) => match self.node(term) {
                Node::Constant(_) | Node::Table(_) | Node::Unknown(_) => Vec::new(),
                Node::Sum(parts, _) => parts.iter().map(|&(term, _)| term.into()).collect(),
                Node::Apply(_, arguments) => arguments.iter().map(|&term| term.into()).collect(),
                Node::Carry(parts, _) => {
                    parts.iter().flat_map(|(halves, _)| halves.map(Part::from)).collect()
                }
                Node::Half { operands, .. } => {
                    operands.as_flattened().iter().map(|&term| term.into()).collect()
                }
                &Node::Unary(_, a) => vec![a.into()],
                &Node::Binary(_, a, b) | &Node::Atom(_, a, b) => vec![a.into(), b.into()],
                Node::Choice(cases) => {
                    cases.iter().flat_map(|&(mask, term)| [mask.into(), term.into()]).collect()
                }
            },
        }
    }

    fn intern(&mut self, node: Node) -> Term {
        if let Some(&term) = self.unique.get(&node) {
            return term;
        }
        let range = self.range_of(&node);
        if range.least == range.most && !matches!(node, Node::Constant(_)) {
            return self.constant(range.least);
        }
        self.atoms += usize::from(matches!(node, Node::Atom(..)));
        if self.atoms > MOST_ATOMS {
            self.masks.budget.stop(Stop::Size);
        }
        self.masks.budget.spend(TERM_UNITS);
        let term = Term(self.nodes.len() as u32);
        self.nodes.push(node.clone());
        self.ranges.push(range);
        self.unique.insert(node, term);
        self.sample_newest();
        term
    }
}

/// A term, or a mask that is not negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Term(Term),
    Mask(Mask),
}

impl From<Term> for Part {
    fn from(term: Term) -> Self {
        Self::Term(term)
    }
}

impl From<Mask> for Part {
    fn from(mask: Mask) -> Self {
        Self::Mask(if mask.is_negated() { !mask } else { mask })
    }
}
