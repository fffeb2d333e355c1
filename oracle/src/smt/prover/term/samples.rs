//! Every term's value at a fixed number of points, kept up to date as terms are built.
//!
//! A point that satisfies a mask answers a query at once, and terms with equal samples are worth asking the
//! solver about. Its models replace some of the random points, so no wrong guess is made twice.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::{LANE_BITS, Mask, Node, Term, Terms, Unknown};

/// A set of samples, one bit each.
pub(crate) type SampleSet = u128;
/// Values for some of the unknowns.
pub(crate) type Point = Vec<(Unknown, u32)>;

pub(super) const SAMPLES: usize = SampleSet::BITS as usize;
/// The last samples, which models replace in turn.
const REPLACEABLE: usize = SAMPLES / 4;

pub(super) type Values = [u32; SAMPLES];

pub(super) struct Samples {
    values: Vec<Values>,
    masks: FxHashMap<Mask, SampleSet>,
    replaced: usize,
    random: fastrand::Rng,
}

impl Samples {
    pub(super) fn new() -> Self {
        Self {
            values: Vec::new(),
            masks: FxHashMap::default(),
            replaced: 0,
            random: fastrand::Rng::with_seed(0),
        }
    }
}

/// A word that is often small, so that loops end, or at an edge of a type.
pub(crate) fn edgy_word(random: &mut fastrand::Rng) -> u32 {
    match random.u8(..10) {
        0..4 => random.u32(..4),
        4..6 => random.u32(..34),
        6 => [0u32, 1 << 31, 1 << random.u8(..32)][random.usize(..3)].wrapping_add_signed(random.i32(-2..2)),
        7 => (random.i32(-16..32) as f32 / 4.0).to_bits(),
        _ => random.u32(..),
    }
}

/// The samples at which `values` is not zero.
pub(super) fn set_of(values: &Values) -> SampleSet {
    values.iter().rev().fold(0, |set, &bits| set << 1 | SampleSet::from(bits != 0))
}

/// The values of `node`, which is not an unknown, from those of its parts.
pub(super) fn compute<'v>(
    node: &Node,
    values: impl Fn(Term) -> &'v Values,
    holds: impl Fn(Mask) -> SampleSet,
) -> Values {
    fn zip(a: &Values, b: &Values, apply: impl Fn(u32, u32) -> u32) -> Values {
        from_fn(|sample| apply(a[sample], b[sample]))
    }
    match *node {
        Node::Unknown(_) => unreachable!("an unknown is not computed"),
        Node::Constant(bits) => [bits; SAMPLES],
        Node::Table(ref lanes) => {
            let add_bit = |sum, bit| zip(&sum, values(Term(bit)), |sum, set| sum | set << bit);
            (0..LANE_BITS).fold([0; SAMPLES], add_bit).map(|lane| lanes[lane as usize])
        }
        Node::Sum(ref parts, constant) => parts.iter().fold([constant; SAMPLES], |sum, &(part, factor)| {
            zip(&sum, values(part), |sum, part| sum.wrapping_add(part.wrapping_mul(factor)))
        }),
        Node::Unary(op, a) => values(a).map(|a| op.apply(a)),
        Node::Binary(op, a, b) => zip(values(a), values(b), |a, b| op.apply(a, b)),
        Node::Atom(op, a, b) => zip(values(a), values(b), |a, b| op.apply(a, b).into()),
        Node::Choice(ref cases) => cases.iter().fold([0; SAMPLES], |mut chosen, &(mask, term)| {
            let (mut samples, case) = (holds(mask), values(term));
            while samples != 0 {
                let sample = samples.trailing_zeros() as usize;
                chosen[sample] = case[sample];
                samples &= samples - 1;
            }
            chosen
        }),
    }
}

impl Terms {
    pub(crate) fn values(&self, term: Term) -> &Values {
        &self.samples.values[term.0 as usize]
    }

    /// The samples at which `mask` holds.
    pub(crate) fn samples_in(&mut self, mask: Mask) -> SampleSet {
        if mask.is_negated() {
            return !self.samples_in(!mask);
        }
        let Some(decision) = self.masks.decision(mask) else { return 0 };
        if let Some(&known) = self.samples.masks.get(&mask) {
            return known;
        }
        let holds = match (decision.then, decision.otherwise) {
            (Mask::ALL, Mask::NONE) => set_of(self.values(decision.atom)),
            (then, otherwise) => {
                let atom = self.masks.decide(decision.atom, Mask::ALL, Mask::NONE);
                let atom = self.samples_in(atom);
                atom & self.samples_in(then) | !atom & self.samples_in(otherwise)
            }
        };
        self.samples.masks.insert(mask, holds);
        holds
    }

    /// The samples at which `a` and `b` are equal.
    pub(crate) fn samples_agreeing(&self, a: Term, b: Term) -> SampleSet {
        let (a, b) = (self.values(a), self.values(b));
        !set_of(&from_fn(|sample| a[sample] ^ b[sample]))
    }

    /// The first `words` of the constant buffer at a sample.
    pub(crate) fn inputs_at(&self, sample: usize, words: usize) -> Vec<u32> {
        let uniform = |word| self.unique.get(&Node::Unknown(Unknown::Uniform(word)));
        (0..words as u32).map(|word| uniform(word).map_or(0, |&term| self.values(term)[sample])).collect()
    }

    /// Moves one of the samples to `point`.
    pub(crate) fn add_sample(&mut self, point: &Point) {
        let sample = SAMPLES - 1 - self.samples.replaced % REPLACEABLE;
        self.samples.replaced += 1;
        for &(unknown, bits) in point {
            let term = self.unknown(unknown);
            self.samples.values[term.0 as usize][sample] = bits;
        }
        self.samples.masks.clear();
        for index in 0..self.nodes.len() {
            if !matches!(self.nodes[index], Node::Unknown(_) | Node::Constant(_)) {
                self.samples.values[index] = self.simulate(Term(index as u32));
            }
        }
    }

    pub(super) fn sample_newest(&mut self) {
        let values = self.simulate(Term(self.samples.values.len() as u32));
        self.samples.values.push(values);
    }

    fn simulate(&mut self, term: Term) -> Values {
        let sets: Vec<(Mask, SampleSet)> = match self.node(term).clone() {
            Node::Unknown(Unknown::LaneBit(bit)) => return from_fn(|sample| sample as u32 >> bit & 1),
            Node::Unknown(_) => return from_fn(|_| edgy_word(&mut self.samples.random)),
            Node::Choice(cases) => cases.iter().map(|&(mask, _)| (mask, self.samples_in(mask))).collect(),
            _ => Vec::new(),
        };
        let holds = |mask| sets.iter().find(|&&(case, _)| case == mask).map_or(0, |&(_, samples)| samples);
        compute(self.node(term), |part| self.values(part), holds)
    }
}
