//! The layers under the prover, each against plain arithmetic. Whole shaders are proved in the tests of `check`.

use std::array::from_fn;
use std::time::Duration;

use hlslsmith_machine::ops::{Binary, Compare, SIGN, Unary};
use hlslsmith_machine::{Kind, Operation, View, Width};

use super::query::{self, Detail, Exact, Scope};
use super::search::{Need, Search, Strength};
use super::smtlib::{WORD, word};
use super::solver::{Reply, Solver};
use super::term::{Budget, Mask, Node, SampleSet, Term, Terms, Unknown, Word, edgy_word};

const SAMPLES: usize = SampleSet::BITS as usize;
const LANE_BITS: u32 = 6;
const FOR_EVER: Duration = Duration::from_secs(1 << 20);

const UNARY: [Unary; 15] = {
    use Unary::*;
    [
        Not,
        Neg,
        CountBits,
        ReverseBits,
        HighestBit,
        LowestBit,
        SToF,
        UToF,
        FToS,
        FToU,
        Floor,
        Ceil,
        Trunc,
        Round,
        Sqrt,
    ]
};
const INTEGER: [Binary; 13] = {
    use Binary::*;
    [Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, URem, And, Or, Xor, Shl, UShr, SShr]
};
const FLOAT: [Binary; 5] = [Binary::FAdd, Binary::FMul, Binary::FDiv, Binary::FMin, Binary::FMax];
const COMPARE: [Compare; 6] =
    [Compare::Eq, Compare::ULt, Compare::SLt, Compare::FEq, Compare::FLt, Compare::FLe];

/// Builds random terms and masks, and works out beside them what they should be at the samples.
struct Builder<'t> {
    terms: &'t mut Terms,
    random: fastrand::Rng,
    words: Vec<(Term, [u32; SAMPLES])>,
    masks: Vec<(Mask, SampleSet)>,
}

impl<'t> Builder<'t> {
    fn new(terms: &'t mut Terms, seed: u64) -> Self {
        let mut leaves = [0, 1, 2].map(|word| terms.unknown(Unknown::Uniform(View(0), word))).to_vec();
        leaves.push(terms.table(|_, lane| lane as u32));
        let words = leaves.into_iter().map(|leaf| (leaf, *terms.values(leaf))).collect();
        Self {
            terms,
            random: fastrand::Rng::with_seed(seed),
            words,
            masks: vec![(Mask::ALL, SampleSet::MAX)],
        }
    }

    fn word(&mut self) -> (Term, [u32; SAMPLES]) {
        let first = match self.random.u8(..4) {
            0 => {
                let bits = edgy_word(&mut self.random);
                return (self.terms.constant(bits), [bits; SAMPLES]);
            }
            1 => 0,
            _ => self.words.len() - 4,
        };
        self.words[self.random.usize(first..self.words.len())]
    }

    fn mask(&mut self) -> (Mask, SampleSet) {
        let (mask, samples) = self.masks[self.random.usize(..self.masks.len())];
        if self.random.bool() { (mask, samples) } else { (!mask, !samples) }
    }

    fn grow(&mut self) {
        let ((a, x), (b, y), (m, in_m), (n, in_n)) = (self.word(), self.word(), self.mask(), self.mask());
        let set = |holds: &dyn Fn(usize) -> bool| (0..SAMPLES).map(|k| SampleSet::from(holds(k)) << k).sum();
        match self.random.u8(..16) {
            0 => {
                let op = UNARY[self.random.usize(..UNARY.len())];
                self.words.push((self.terms.unary(op, a), x.map(|x| op.apply(x))));
            }
            choice @ 1..8 => {
                let op = INTEGER[self.random.usize(..if choice < 4 { 3 } else { INTEGER.len() })];
                self.words.push((self.terms.binary(op, a, b), from_fn(|k| op.apply(x[k], y[k]))));
            }
            8..11 => {
                let op = COMPARE[self.random.usize(..COMPARE.len())];
                self.masks.push((self.terms.compare(op, a, b), set(&|k| op.apply(x[k], y[k]))));
            }
            11 if self.random.bool() => self.masks.push((self.terms.coincide(a, b), set(&|k| x[k] == y[k]))),
            11 => self.masks.push((self.terms.differ(a, b), set(&|k| x[k] != y[k]))),
            15 => {
                let (negated, y) = (self.terms.unary(Unary::Neg, a), x.map(u32::wrapping_neg));
                let [(a, x), (b, y)] =
                    if self.random.bool() { [(a, x), (negated, y)] } else { [(negated, y), (a, x)] };
                let less = self.terms.compare(Compare::SLt, a, b);
                self.masks.push((less, set(&|k| Compare::SLt.apply(x[k], y[k]))));
                let greater = from_fn(|k| (x[k] as i32).max(y[k] as i32) as u32);
                self.words.push((self.terms.select(less, b, a, Mask::ALL), greater));
            }
            14 => {
                let (count, mask) =
                    [(16, 0xffff), (24, 0xff), (1, !SIGN), (20, 0xfff)][self.random.usize(..4)];
                let steps: &[_] = match self.random.u8(..4) {
                    0 => &[(Binary::Shl, count), (Binary::SShr, count)],
                    1 => &[(Binary::And, mask), (Binary::Xor, mask ^ mask >> 1), (Binary::Add, 5)],
                    2 => &[(Binary::And, mask)],
                    _ => &[(Binary::UShr, 2), (Binary::FMul, 0x4180_0000), (Binary::FAdd, 0x3f00_0000)],
                };
                let step = |(word, values): (_, [u32; SAMPLES]), &(op, bits): &(Binary, u32)| {
                    let constant = self.terms.constant(bits);
                    (self.terms.binary(op, word, constant), values.map(|x| op.apply(x, bits)))
                };
                let word = steps.iter().fold((a, x), step);
                self.words.push(word);
            }
            12 => self.masks.push((self.terms.masks.and(m, n), in_m & in_n)),
            _ => {
                let stored = self.terms.store(m, a, Word::Term(b));
                let chosen = from_fn(|k| if in_m >> k & 1 != 0 { x[k] } else { y[k] });
                self.words.push((self.terms.read(stored, Mask::ALL), chosen));
            }
        }
    }
}

#[test]
fn rewrites_ranges_and_narrowing_keep_every_value() {
    for seed in 0..600 {
        let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
        let mut builder = Builder::new(&mut terms, seed);
        (0..50).for_each(|_| builder.grow());
        for (mask, expected) in builder.masks.clone() {
            assert_eq!(builder.terms.samples_in(mask), expected, "seed {seed}");
        }
        for (term, expected) in builder.words.clone() {
            let ((care, cared), range) = (builder.mask(), builder.terms.range(term));
            assert_eq!(*builder.terms.values(term), expected, "seed {seed}");
            assert!(expected.iter().all(|bits| (range.least..=range.most).contains(bits)), "seed {seed}");
            let spans = builder.terms.spans(term, care);
            for sample in (0..SAMPLES).filter(|sample| cared >> sample & 1 != 0) {
                let (span, bits) = (spans[sample % spans.len()].unwrap(), expected[sample]);
                let is_within = (span.least..=span.most).contains(&bits);
                assert!(is_within && (bits - span.least) % span.step.max(1) == 0, "seed {seed}");
            }
            let narrowed = builder.terms.narrow(term, care, 4);
            assert_eq!(cared & !builder.terms.samples_agreeing(term, narrowed), 0, "seed {seed}");
        }
    }
}

#[test]
fn a_float_compares_with_a_constant_as_its_bits_say() {
    let edges = [0.0, 1e-45, 1.0, f32::MAX, f32::INFINITY, f32::NAN].map(f32::to_bits);
    let edges: Vec<u32> = edges.into_iter().flat_map(|bits| [bits, bits + 1, bits | 1 << 31]).collect();
    let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
    let x = terms.unknown(Unknown::Uniform(View(0), 0));
    edges.iter().for_each(|&bits| _ = terms.add_sample(&[(x, bits)]));
    for (op, &bits) in COMPARE.into_iter().flat_map(|op| edges.iter().map(move |bits| (op, bits))) {
        let constant = terms.constant(bits);
        for (a, b) in [(x, constant), (constant, x)] {
            let holds = terms.compare(op, a, b);
            let expected =
                (0..SAMPLES).map(|k| SampleSet::from(op.apply(terms.values(a)[k], terms.values(b)[k])) << k);
            assert_eq!(expected.sum::<SampleSet>(), terms.samples_in(holds), "{op:?} {bits:#x}");
        }
    }
}

#[test]
fn enumeration_refutes_only_what_never_holds() {
    let mut refuted = 0;
    for seed in 0..300 {
        let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
        let mut builder = Builder::new(&mut terms, seed);
        (0..50).for_each(|_| builder.grow());
        for (mask, samples) in builder.masks.iter().filter(|(mask, _)| *mask != Mask::NONE) {
            let refutes = builder.terms.refutes(*mask);
            assert!(!refutes || *samples == 0, "seed {seed}");
            refuted += u32::from(refutes);
        }
    }
    assert!(refuted >= 10, "{refuted}");
}

#[test]
fn a_difference_that_no_sample_shows_does_not_cancel() {
    let mut solver = Solver::new(None);
    let mut search = Search::new(Strength::NoSolver, FOR_EVER, LANE_BITS, &mut solver);
    let terms = &mut search.terms;
    let [x, y] = [0, 1].map(|word| terms.unknown(Unknown::Uniform(View(0), word)));
    let rare = terms.constant(0x1234_5678);
    let is_rare = terms.compare(Compare::Eq, x, rare);
    let mostly_y = terms.select(is_rare, x, y, Mask::ALL);
    let [a, b] = [y, mostly_y].map(|operand| terms.binary(Binary::UDiv, x, operand));
    assert!(search.agree(a, b, !is_rare, Need::Idle));
    assert!(!search.agree(a, b, Mask::ALL, Need::Idle));
}

/// Asks z3 whether `claim` can hold when the first two uniforms are `operands`.
fn can_hold(terms: &Terms, operands: [u32; 2], claim: Mask) -> bool {
    let mut query = query::write(terms, Mask::ALL, claim, Detail { scope: Scope::Whole, exact: Exact::All });
    for (bits, index) in operands.into_iter().zip(0..) {
        let defined = format!("(define-fun uniform{index} () {WORD} {})", word(bits));
        query.text = query.text.replace(&format!("(declare-const uniform{index} {WORD})"), &defined);
    }
    let reply = Solver::new(None).solve(&query, u32::MAX, FOR_EVER).unwrap();
    assert!(reply != Reply::GaveUp, "{}", query.text);
    reply != Reply::Unsatisfiable
}

#[test]
fn the_solver_gives_each_operation_the_interpreters_meaning() {
    let floats = [[2.5, -0.75], [-0.0, 0.0], [3e9, 1e-40f32], [-1e-40, 2e-40], [1.5e-38, 0.5]]
        .map(|pair| pair.map(f32::to_bits));
    for operands @ [x, y] in [[0xdead_beef, 37], [1 << 31, 0]].into_iter().chain(floats) {
        let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
        let [a, b] = [0, 1].map(|word| terms.unknown(Unknown::Uniform(View(0), word)));

        let mut results: Vec<_> = UNARY
            .iter()
            .filter(|&&op| op != Unary::Sqrt || f32::from_bits(x) >= 0.0)
            .map(|&op| (terms.unary(op, a), op.apply(x)))
            .collect();
        results.extend(INTEGER.map(|op| (terms.binary(op, a, b), op.apply(x, y))));
        let numbers = FLOAT.into_iter().filter(|op| !f32::from_bits(op.apply(x, y)).is_nan());
        results.extend(numbers.map(|op| (terms.binary(op, a, b), op.apply(x, y))));
        let mut right = Mask::ALL;
        for (term, expected) in results {
            let expected = terms.constant(expected);
            let equal = terms.compare(Compare::Eq, term, expected);
            right = terms.masks.and(right, equal);
        }
        for op in COMPARE {
            let holds = terms.compare(op, a, b);
            right = terms.masks.and(right, if op.apply(x, y) { holds } else { !holds });
        }
        assert!(can_hold(&terms, operands, right), "{operands:x?}");
        assert!(!can_hold(&terms, operands, !right), "{operands:x?}");
    }
}

/// Every operation that has a meaning for the solver, at each width but 32, and every conversion.
fn operations() -> Vec<Operation> {
    let at = |width| {
        let binary = INTEGER.into_iter().chain(FLOAT).map(move |op| Operation::Binary(op, width));
        UNARY
            .map(|op| Operation::Unary(op, width))
            .into_iter()
            .chain(binary)
            .chain(COMPARE.map(|op| Operation::Compare(op, width)))
    };
    let formats =
        Width::ALL.map(|width| [Kind::Uint, Kind::Int, Kind::Float].map(|kind| width.of(kind))).concat();
    let conversions =
        formats.iter().flat_map(|&from| formats.iter().map(move |&to| Operation::Convert { from, to }));
    at(Width::Bits16).chain(at(Width::Bits64)).chain(conversions).collect()
}

#[test]
fn rewrites_at_other_widths_keep_every_value() {
    let all = operations();
    for seed in 0..150 {
        let (mut terms, mut random) =
            (Terms::new(Budget::until(FOR_EVER), LANE_BITS), fastrand::Rng::with_seed(seed));
        let mut values = [0, 1, 2, 3].map(|word| terms.unknown(Unknown::Uniform(View(0), word))).to_vec();
        values.push(terms.table(|_, lane| lane as u32));
        let mut values: Vec<_> = values.windows(2).map(|pair| [pair[0], pair[1]]).collect();
        let width = [Width::Bits16, Width::Bits64][seed as usize % 2];
        for _ in 0..40 {
            let [a, b] = [0; 2].map(|_| match random.u8(..4) {
                0 => [0; 2].map(|_| terms.constant(edgy_word(&mut random))),
                _ => values[values.len() - 1 - random.usize(..4)],
            });
            let linear = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Shl, Binary::UShr, Binary::SShr];
            let operation = match random.u8(..3) {
                0 => all[random.usize(..all.len())],
                _ => Operation::Binary(linear[random.usize(..linear.len())], width),
            };
            let result = terms.operate(operation, a, b);
            for sample in 0..SAMPLES {
                let wide = |[low, high]: [Term; 2]| {
                    u64::from(terms.values(high)[sample]) << 32 | u64::from(terms.values(low)[sample])
                };
                let expected = operation.apply(wide(a), wide(b));
                assert_eq!(wide(result), expected, "seed {seed}: {operation:?}");
                assert!(
                    (terms.range(result[0]).least..=terms.range(result[0]).most).contains(&(expected as u32))
                );
            }
            values.push(result);
        }
    }
}

#[test]
fn floats_that_never_round_keep_every_value() {
    use {Binary::*, Compare::*, Unary::*};
    let mut simplified = 0;
    for seed in 0..600 {
        let (mut terms, mut random) =
            (Terms::new(Budget::until(FOR_EVER), LANE_BITS), fastrand::Rng::with_seed(seed));
        let (width, kind) = (Width::ALL[seed as usize % 3], [Kind::Int, Kind::Uint][seed as usize % 2]);
        let (float, zero) = (width.of(Kind::Float), terms.zero());
        let halves =
            |terms: &mut Terms, bits: u64| [bits, bits >> 32].map(|half| terms.constant(half as u32));
        let mut floats = Vec::new();
        let mut tests = vec![Mask::ALL];
        for step in 0..30 {
            let number = |random: &mut fastrand::Rng| match random.u8(..8) {
                0 => [-0.0, 1e-40, 3e4, 1e20, 16_777_216.0, f64::INFINITY, f64::NAN][random.usize(..7)],
                _ => f64::from(random.i32(-9..20)) / f64::from(1 << random.u8(..3)),
            };
            let [mut a, mut b] = [0; 2].map(|_| match random.u8(..3) {
                1.. if step > 3 => floats[random.usize(..floats.len())],
                _ => halves(&mut terms, width.rounded(number(&mut random))),
            });
            let operation = match if step < 4 { 0 } else { random.u8(..12) } {
                0 => {
                    let word = terms.unknown(Unknown::Uniform(View(0), step));
                    let word = if step == 3 { terms.table(|_, lane| lane as u32) } else { word };
                    let [mask, offset] = [[3, 7, 255, 0xfff, 0x1ff_ffff][random.usize(..5)], random.u32(..5)];
                    let [mask, offset] = [mask, offset].map(|bits| terms.constant(bits));
                    let masked = terms.binary(And, word, mask);
                    a = [terms.binary(Sub, masked, offset), zero];
                    Operation::Convert { from: Width::ALL[random.usize(..3)].of(kind), to: float }
                }
                1..6 => Operation::Binary([FAdd, FAdd, FMul, FMul, FMin, FMax][random.usize(..6)], width),
                6 => Operation::Unary([Floor, Ceil, Trunc, Round][random.usize(..4)], width),
                7 => {
                    let (op, bits) = [(Xor, width.sign()), (And, width.sign() - 1)][random.usize(..2)];
                    b = halves(&mut terms, bits);
                    Operation::Binary(op, width)
                }
                8 => Operation::Convert { from: float, to: Width::ALL[random.usize(..3)].of(kind) },
                9 => {
                    let mask = tests[random.usize(..tests.len())];
                    floats.push([0, 1].map(|half| terms.select(mask, a[half], b[half], Mask::ALL)));
                    continue;
                }
                _ => Operation::Compare([FEq, FLt, FLe, ULt][random.usize(..4)], width),
            };
            let result = match operation {
                Operation::Binary(op, Width::Bits32) => [terms.binary(op, a[0], b[0]), zero],
                Operation::Unary(op, Width::Bits32) => [terms.unary(op, a[0]), zero],
                _ => terms.operate(operation, a, b),
            };
            for sample in 0..SAMPLES {
                let wide = |[low, high]: [Term; 2]| {
                    u64::from(terms.values(high)[sample]) << 32 | u64::from(terms.values(low)[sample])
                };
                let (expected, actual) = (operation.apply(wide(a), wide(b)), wide(result));
                let are_nans = [expected, actual].iter().all(|&bits| width.float(bits).is_nan());
                assert!(expected == actual || are_nans, "seed {seed}: {operation:?} {expected:x} {actual:x}");
            }
            match operation {
                Operation::Compare(..) => tests.push(terms.is_set(result[0])),
                Operation::Convert { to, .. } if to != float => {
                    simplified += u32::from(matches!(terms.node(result[0]), Node::Sum(..)))
                }
                _ => floats.push(result),
            }
        }
    }
    assert!(simplified > 30, "{simplified}");
}

#[test]
fn floats_that_never_round_may_be_regrouped() {
    let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
    let [x, y] = [0, 1].map(|word| {
        let (word, mask) = (terms.unknown(Unknown::Uniform(View(0), word)), terms.constant(255));
        let small = terms.binary(Binary::And, word, mask);
        terms.unary(Unary::UToF, small)
    });
    let [half, three, product] = [0.5f32, 3.0, 1.5].map(|it| terms.constant(it.to_bits()));
    let (sum, mut float) = (terms.binary(Binary::FAdd, x, half), |op, a, b| terms.binary(op, a, b));
    let (tripled, part) = (float(Binary::FMul, sum, three), float(Binary::FMul, three, x));
    let rest = float(Binary::FAdd, y, product);
    assert_eq!(float(Binary::FAdd, tripled, y), float(Binary::FAdd, rest, part));
}

#[test]
fn a_sign_is_extended_alike_by_shifts_and_by_conversion() {
    let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
    let (x, zero, sixteen) = (terms.unknown(Unknown::Uniform(View(0), 0)), terms.zero(), terms.constant(16));
    let [from, to] = [Width::Bits16, Width::Bits32].map(|width| width.of(Kind::Int));
    let raised = terms.binary(Binary::Shl, x, sixteen);
    let shifted = terms.binary(Binary::SShr, raised, sixteen);
    assert_eq!(terms.operate(Operation::Convert { from, to }, [x, zero], [zero; 2])[0], shifted);
}

#[test]
fn sums_of_other_widths_have_a_normal_form() {
    for width in [Width::Bits16, Width::Bits64] {
        let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
        let [x, y] =
            [[0, 1], [2, 3]].map(|words| words.map(|word| terms.unknown(Unknown::Uniform(View(0), word))));
        let [two, three] = [2, 3].map(|low| [terms.constant(low), terms.zero()]);
        let mut binary = |op, a, b| terms.operate(Operation::Binary(op, width), a, b);
        let (sum, shifted, tripled) =
            (binary(Binary::Add, x, y), binary(Binary::Shl, x, two), binary(Binary::Mul, three, y));
        let rest = binary(Binary::Sub, tripled, x);
        assert_eq!(binary(Binary::Mul, sum, three), binary(Binary::Add, rest, shifted));
    }
}

#[test]
fn the_solver_gives_other_widths_the_interpreters_meaning() {
    for operands @ [low, high] in [[0xc100_4533, 0xc1e2_0001], [0x7f80_fc00, 0x0000_0003]] {
        let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
        let [a, b] = [0, 1].map(|word| terms.unknown(Unknown::Uniform(View(0), word)));
        let [x, y] = [[low, high], [high, low]].map(|[low, high]| u64::from(high) << 32 | u64::from(low));
        let (mut right, mut claims) = (Mask::ALL, Vec::new());
        for operation in operations() {
            let (expected, width) = (operation.apply(x, y), operation.widths().1);
            let has_no_root =
                operation == Operation::Unary(Unary::Sqrt, Width::Bits64) && f64::from_bits(x) < 0.0;
            if expected == width.rounded(f64::NAN) || has_no_root {
                continue;
            }
            for (half, shift) in terms.operate(operation, [a, b], [b, a]).into_iter().zip([0, 32]) {
                let expected = terms.constant((expected >> shift) as u32);
                let equal = terms.compare(Compare::Eq, half, expected);
                right = terms.masks.and(right, equal);
                claims.push((operation, equal));
            }
        }
        let open = || {
            let open = claims.iter().filter(|(_, equal)| can_hold(&terms, operands, !*equal));
            open.map(|(operation, _)| operation).collect::<Vec<_>>()
        };
        assert!(can_hold(&terms, operands, right), "{operands:x?}: {:?}", open());
        assert!(!can_hold(&terms, operands, !right), "{operands:x?}: {:?}", open());
    }
}

#[test]
fn comparing_with_a_float_constant_flushes_denormals() {
    let magnitudes = [0, 1, 0x7f_ffff, 0x80_0000, 0x80_0001, 0x7f80_0000, 0x7fc0_0000];
    let words = magnitudes.map(|bits| [bits, bits | 1 << 31]).concat();
    for (&x, &y) in words.iter().flat_map(|x| words.iter().map(move |y| (x, y))) {
        let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
        let (a, [value, constant]) =
            (terms.unknown(Unknown::Uniform(View(0), 0)), [x, y].map(|bits| terms.constant(bits)));
        let is_x = terms.compare(Compare::Eq, a, value);
        for op in [Compare::FEq, Compare::FLt, Compare::FLe] {
            let (first, second) = (terms.compare(op, a, constant), terms.compare(op, constant, a));
            let holds = [first, second].map(|mask| terms.masks.and(mask, is_x) != Mask::NONE);
            assert_eq!(holds, [op.apply(x, y), op.apply(y, x)], "{op:?} {x:#x} {y:#x}");
        }
    }
}

#[test]
fn the_solver_reads_a_table_by_lane() {
    let mut terms = Terms::new(Budget::until(FOR_EVER), LANE_BITS);
    let (squares, wanted) =
        (terms.table(|_, lane| (lane * lane) as u32), terms.unknown(Unknown::Uniform(View(0), 0)));
    let found = terms.compare(Compare::Eq, squares, wanted);
    let lane = (0..LANE_BITS).fold(Mask::ALL, |lane, bit| {
        let is_set = terms.is_set(Term(bit));
        terms.masks.and(lane, if 37 >> bit & 1 != 0 { is_set } else { !is_set })
    });
    assert!(can_hold(&terms, [37 * 37, 0], found));
    let elsewhere = terms.masks.and(found, !lane);
    assert!(!can_hold(&terms, [37 * 37, 0], elsewhere));
}
