//! Every term's value at a fixed number of points, kept up to date as terms are built.
//!
//! A point that satisfies a mask answers a query at once, and terms with equal samples are worth asking the
//! solver about. Its models replace some of the random points, so no wrong guess is made twice.

use std::array::from_fn;
use std::hash::BuildHasher;

use hlslsmith_machine::{Slot, View};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::wide::joined;
use super::{Function, Halves, Mask, Node, Term, Terms, Unknown};

/// A set of samples, one bit each.
pub(crate) type SampleSet = u128;
/// What a sample says of an environment.
pub(crate) type Witness = Vec<(Input, u32)>;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    Word { view: View, address: usize },
    Varying { slot: Slot, component: usize, lane: usize },
}

pub(super) const SAMPLES: usize = SampleSet::BITS as usize;
/// The last samples, which models replace in turn.
const REPLACEABLE: usize = SAMPLES / 4;

pub(super) type Values = [u32; SAMPLES];

pub(super) struct Samples {
    values: Vec<Values>,
    masks: FxHashMap<Mask, SampleSet>,
    /// The results that models gave to functions, by sample and arguments. All others are random.
    results: FxHashMap<(usize, Function, Vec<u32>), u32>,
    replaced: usize,
    random: fastrand::Rng,
}

impl Samples {
    pub(super) fn new() -> Self {
        Self {
            values: Vec::new(),
            masks: FxHashMap::default(),
            results: FxHashMap::default(),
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
    let wide = |halves: Halves, sample: usize| joined(halves.map(|half| values(half)[sample]));
    match *node {
        Node::Unknown(_) | Node::Apply(..) => unreachable!("an unknown is not computed"),
        Node::Constant(bits) => [bits; SAMPLES],
        Node::Table(ref lanes) => {
            let add_bit = |sum, bit| zip(&sum, values(Term(bit)), |sum, set| sum | set << bit);
            (0..lanes.len().ilog2()).fold([0; SAMPLES], add_bit).map(|lane| lanes[lane as usize])
        }
        Node::Sum(ref parts, constant) => parts.iter().fold([constant; SAMPLES], |sum, &(part, factor)| {
            zip(&sum, values(part), |sum, part| sum.wrapping_add(part.wrapping_mul(factor)))
        }),
        Node::Unary(op, a) => values(a).map(|a| op.apply(a)),
        Node::Binary(op, a, b) => zip(values(a), values(b), |a, b| op.apply(a, b)),
        Node::Carry(ref parts, constant) => from_fn(|sample| {
            let scaled = parts.iter().map(|&(part, factor)| wide(part, sample).wrapping_mul(factor));
            (scaled.fold(constant, u64::wrapping_add) >> 32) as u32
        }),
        Node::Half { operation, ref operands, is_high } => from_fn(|sample| {
            let result = operation.apply(wide(operands[0], sample), wide(operands[1], sample));
            (if is_high { result >> 32 } else { result }) as u32
        }),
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

    pub(crate) fn witness(&self, sample: usize) -> Witness {
        let at = |term: Term| self.values(term)[sample];
        let lane = (0..self.lane_bits).map(|bit| (at(Term(bit)) as usize) << bit).sum();
        let input = |node: &Node| match *node {
            Node::Unknown(Unknown::Uniform(view, word)) => Some(Input::Word { view, address: word as usize }),
            Node::Unknown(Unknown::Varying(slot, component)) => {
                Some(Input::Varying { slot, component, lane })
            }
            Node::Apply(Function::Contents(view), ref address) => {
                Some(Input::Word { view, address: at(address[0]) as usize })
            }
            _ => None,
        };
        self.nodes.iter().zip(0..).filter_map(|(node, index)| Some((input(node)?, at(Term(index))))).collect()
    }

    /// Gives one of the samples these values of unknowns and of functions, and returns its number.
    pub(crate) fn add_sample(&mut self, point: &[(Term, u32)]) -> usize {
        let sample = SAMPLES - 1 - self.samples.replaced % REPLACEABLE;
        self.samples.replaced += 1;
        self.samples.results.retain(|&(own, ..), _| own != sample);
        self.samples.masks.clear();
        let point: FxHashMap<Term, u32> = point.iter().copied().collect();
        for term in (0..self.nodes.len() as u32).map(Term) {
            match (self.node(term), point.get(&term)) {
                (Node::Unknown(_), Some(&bits)) => self.samples.values[term.0 as usize][sample] = bits,
                (&Node::Apply(function, ref arguments), Some(&bits)) => {
                    let arguments = arguments.iter().map(|&it| self.values(it)[sample]).collect();
                    self.samples.results.entry((sample, function, arguments)).or_insert(bits);
                }
                _ => {}
            }
            self.resample(term);
        }
        sample
    }

    /// Moves each probe's random samples to addresses that are stored to, each given with the lanes that store.
    pub(crate) fn aim(&mut self, stores: &[(View, Term, Mask)]) {
        let mut targets: FxHashMap<(Term, usize), Vec<u32>> = FxHashMap::default();
        let mut misses = false;
        for &(view, address, mask) in stores {
            let probe = self.unknown(Unknown::Probe(view));
            let storing = self.samples_in(mask) & SampleSet::MAX >> REPLACEABLE;
            misses |= storing.count_ones() >= 8 && storing & self.samples_agreeing(probe, address) == 0;
            for sample in (0..SAMPLES).filter(|sample| storing >> sample & 1 != 0) {
                targets.entry((probe, sample)).or_default().push(self.values(address)[sample]);
            }
        }
        if !misses {
            return;
        }
        for ((probe, sample), addresses) in targets {
            let address = addresses[self.samples.random.usize(..addresses.len())];
            self.samples.values[probe.0 as usize][sample] = address;
        }
        self.samples.masks.clear();
        (0..self.nodes.len() as u32).for_each(|term| self.resample(Term(term)));
    }

    fn resample(&mut self, term: Term) {
        if !matches!(self.node(term), Node::Unknown(_) | Node::Constant(_)) {
            self.samples.values[term.0 as usize] = self.simulate(term);
        }
    }

    fn results(&self, function: Function, arguments: &[Term]) -> Values {
        let (mut key, salt) = ((0, function, Vec::new()), FxBuildHasher.hash_one(function));
        from_fn(|sample| {
            key.0 = sample;
            key.2.clear();
            key.2.extend(arguments.iter().map(|&it| self.values(it)[sample]));
            let given = (sample >= SAMPLES - REPLACEABLE).then(|| self.samples.results.get(&key)).flatten();
            let random =
                || edgy_word(&mut fastrand::Rng::with_seed(FxBuildHasher.hash_one((salt, sample, &key.2))));
            given.copied().unwrap_or_else(random)
        })
    }

    pub(super) fn sample_newest(&mut self) {
        let values = self.simulate(Term(self.samples.values.len() as u32));
        self.samples.values.push(values);
    }

    fn simulate(&mut self, term: Term) -> Values {
        let sets: Vec<(Mask, SampleSet)> = match self.node(term).clone() {
            Node::Unknown(Unknown::LaneBit(bit)) if bit < SAMPLES.ilog2() => {
                return from_fn(|sample| sample as u32 >> bit & 1);
            }
            Node::Unknown(Unknown::LaneBit(_)) => return from_fn(|_| self.samples.random.u32(..2)),
            Node::Unknown(Unknown::Probe(_)) => return [u32::MAX; SAMPLES],
            Node::Apply(function, arguments) => return self.results(function, &arguments),
            Node::Unknown(_) => return from_fn(|_| edgy_word(&mut self.samples.random)),
            Node::Choice(cases) => cases.iter().map(|&(mask, _)| (mask, self.samples_in(mask))).collect(),
            _ => Vec::new(),
        };
        let holds = |mask| sets.iter().find(|&&(case, _)| case == mask).map_or(0, |&(_, samples)| samples);
        compute(self.node(term), |part| self.values(part), holds)
    }
}
