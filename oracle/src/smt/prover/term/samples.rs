//! Every term's value at a fixed number of points, kept up to date as terms are built.
//!
//! A point that satisfies a mask answers a query at once, and terms with equal samples are worth asking the
//! solver about. Its models replace some of the random points, so no wrong guess is made twice.

use hlslsmith_reference::ops::{Binary, Compare, Unary};
use rustc_hash::FxHashMap;

use super::{LANE_BITS, Mask, Node, Term, Terms, Unknown};

/// A set of samples, one bit each.
pub(crate) type SampleSet = u128;
/// Values for some of the unknowns.
pub(crate) type Point = Vec<(Unknown, u32)>;

const SAMPLES: usize = SampleSet::BITS as usize;
/// The last samples, which models replace in turn.
const REPLACEABLE: usize = SAMPLES / 4;

type Values = [u32; SAMPLES];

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

fn set_of(holds: impl Fn(usize) -> bool) -> SampleSet {
    (0..SAMPLES).fold(0, |set, sample| set | SampleSet::from(holds(sample)) << sample)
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
            (Mask::ALL, Mask::NONE) => set_of(|sample| self.values(decision.atom)[sample] != 0),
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
        set_of(|sample| a[sample] == b[sample])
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
        use std::array::from_fn;
        match self.node(term).clone() {
            Node::Constant(bits) => [bits; SAMPLES],
            Node::Table(lanes) => from_fn(|sample| lanes[self.lane_at(sample)]),
            Node::Unknown(Unknown::LaneBit(bit)) => from_fn(|sample| sample as u32 >> bit & 1),
            Node::Unknown(_) => from_fn(|_| edgy_word(&mut self.samples.random)),
            Node::Sum(parts, constant) => {
                parts.iter().fold([constant; SAMPLES], |sum, &(part, coefficient)| {
                    let part = self.values(part);
                    from_fn(|sample| sum[sample].wrapping_add(part[sample].wrapping_mul(coefficient)))
                })
            }
            Node::Unary(op, a) => self.values(a).map(|a| Unary::apply(op, a)),
            Node::Binary(op, a, b) => self.zip(a, b, |a, b| Binary::apply(op, a, b)),
            Node::Atom(op, a, b) => self.zip(a, b, |a, b| Compare::apply(op, a, b).into()),
            Node::Choice(cases) => cases.iter().fold([0; SAMPLES], |mut values, &(mask, term)| {
                let mut chosen = self.samples_in(mask);
                while chosen != 0 {
                    let sample = chosen.trailing_zeros() as usize;
                    values[sample] = self.values(term)[sample];
                    chosen &= chosen - 1;
                }
                values
            }),
        }
    }

    fn zip(&self, a: Term, b: Term, apply: impl Fn(u32, u32) -> u32) -> Values {
        let (a, b) = (self.values(a), self.values(b));
        std::array::from_fn(|sample| apply(a[sample], b[sample]))
    }

    fn lane_at(&self, sample: usize) -> usize {
        (0..LANE_BITS).map(|bit| (self.values(Term(bit))[sample] as usize) << bit).sum()
    }
}
