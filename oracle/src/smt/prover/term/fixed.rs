//! Floats that are a small integer times a power of two.
//!
//! Nothing rounds among those, so their arithmetic is that of the integers, which has a normal form. Compilers reorder
//! such floats freely, and the solver would need seconds for each.

use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Format, Kind, Operation, Width};
use rustc_hash::FxHashMap;

use super::range::product;
use super::wide::joined;
use super::{Halves, Mask, Node, Term, Terms, Word};

/// No integer here is further from zero, so none wraps.
const LARGEST: i128 = 1 << 30;

/// The float `steps` times two to the `exponent`.
#[derive(Clone, Copy, Debug)]
struct Fixed {
    /// Signed, and within `bounds`.
    steps: Term,
    bounds: [i128; 2],
    exponent: i32,
    /// It is never a zero with a sign, so its value gives its bits.
    is_plain: bool,
}

#[derive(Default)]
pub(super) struct FixedFloats {
    known: FxHashMap<(Halves, Width), Option<Fixed>>,
    /// The first float that had these steps and this exponent.
    first: FxHashMap<(Term, i32, Width), Halves>,
}

impl Fixed {
    fn is_non_negative(self) -> bool {
        self.bounds[0] >= 0
    }

    /// Whether every value that it may have is a normal float of this width, or zero.
    fn fits(self, width: Width) -> bool {
        let most = self.bounds[1].max(-self.bounds[0]);
        let (least_exponent, limit) = if width == Width::Bits16 { (-14, 32768.0) } else { (-60, 1e30) };
        most <= LARGEST.min(2 << width.fraction_bits())
            && self.exponent >= least_exponent
            && most.max(1) as f64 * f64::from(self.exponent).exp2() <= limit
    }
}

impl Terms {
    /// The result of an operation on such floats, if that is an integer. A comparison gives 1 or 0.
    pub(super) fn integer_of_fixed(&mut self, operation: Operation, a: Halves, b: Halves) -> Option<Halves> {
        let zero = self.zero();
        if let Operation::Compare(op, width) = operation {
            let (holds, one) = (self.compare_fixed(op, width, a, b)?, self.constant(1));
            return Some([self.select(holds, one, zero, Mask::ALL), zero]);
        }
        let (from, to) =
            conversion(operation).filter(|(from, to)| from.kind == Kind::Float && to.kind != Kind::Float)?;
        let float = self.fixed(a, from.width)?;
        let whole = self.rounded(Unary::Trunc, float)?;
        let Fixed { steps, bounds: [least, most], .. } = self.rescaled(whole, 0)?;
        let sign = i128::from(to.width.sign());
        let fits =
            if to.kind == Kind::Int { -sign <= least && most < sign } else { 0 <= least && most < 2 * sign };
        let from = Width::Bits32.of(Kind::Int);
        fits.then(|| self.operate(Operation::Convert { from, to }, [steps, zero], [zero; 2]))
    }

    /// The first float that is known to have the same bits.
    pub(super) fn first_alike(&mut self, float: Halves, width: Width) -> Halves {
        let Some(fixed) = self.fixed(float, width).filter(|it| it.is_plain) else { return float };
        *self.fixed_floats.first.entry((fixed.steps, fixed.exponent, width)).or_insert(float)
    }

    /// Any difference between two values that the float may have, as `free` chooses.
    pub(crate) fn any_difference(&mut self, float: Term, free: Term) -> Option<Term> {
        let Fixed { bounds: [least, most], exponent, is_plain, .. } =
            self.fixed([float, self.zero()], Width::Bits32)?;
        let above = u32::try_from(most - least + 1).ok()?.next_power_of_two();
        (is_plain && above <= 1 << 20).then(|| {
            let steps = self.with_constant(Binary::And, free, 2 * above - 1);
            let steps = self.with_constant(Binary::Sub, steps, above);
            let whole = self.unary(Unary::SToF, steps);
            self.with_constant(Binary::FMul, whole, (exponent as f32).exp2().to_bits())
        })
    }

    /// Also takes the order of their bits, where that is the order of their values.
    pub(super) fn compare_fixed(&mut self, op: Compare, width: Width, a: Halves, b: Halves) -> Option<Mask> {
        let number = |terms: &Self, it| {
            terms.wide_constant(it).map(|bits| width.float(bits)).filter(|it| !it.is_nan())
        };
        match (op, number(self, a), number(self, b)) {
            (Compare::Eq | Compare::SLt, ..) => None,
            (Compare::ULt, ..) => {
                let bits = self.wide_constant(b).filter(|&bits| bits != 0)?;
                let a = self.fixed(a, width).filter(|it| it.is_plain && it.is_non_negative())?;
                let limit = width.float(bits.min(width.rounded(f64::INFINITY))).max(1e-100);
                Some(self.is_below(a, limit, false))
            }
            (_, None, None) => {
                let [a, b] = [self.fixed(a, width)?, self.fixed(b, width)?];
                let [a, b] = self.aligned([a, b])?.map(|it| it.steps);
                Some(match op {
                    Compare::FEq => self.compare(Compare::Eq, a, b),
                    Compare::FLt => self.compare(Compare::SLt, a, b),
                    _ => !self.compare(Compare::SLt, b, a),
                })
            }
            (_, first, second) => {
                let (float, limit) = second.map(|it| (a, it)).or(first.map(|it| (b, it)))?;
                let float = self.fixed(float, width)?;
                let [less, at_most] = [false, true].map(|or_equal| self.is_below(float, limit, or_equal));
                Some(match (op, second.is_some()) {
                    (Compare::FEq, _) => self.masks.and(at_most, !less),
                    (Compare::FLt, true) => less,
                    (Compare::FLt, false) => !at_most,
                    (_, true) => at_most,
                    (_, false) => !less,
                })
            }
        }
    }

    fn is_below(&mut self, float: Fixed, limit: f64, or_equal: bool) -> Mask {
        // Scaling must not take a tiny limit to zero.
        let limit = if limit == 0.0 { limit } else { limit.abs().max(1e-100).copysign(limit) };
        let steps = limit * f64::from(-float.exponent).exp2();
        let first_above = if or_equal { steps.floor() + 1.0 } else { steps.ceil() } as i128;
        if first_above <= float.bounds[0] || first_above > float.bounds[1] {
            return (first_above > float.bounds[1]).into();
        }
        let first_above = self.constant(first_above as u32);
        self.compare(Compare::SLt, float.steps, first_above)
    }

    fn fixed(&mut self, float: Halves, width: Width) -> Option<Fixed> {
        if let Some(&known) = self.fixed_floats.known.get(&(float, width)) {
            return known;
        }
        let fixed = self.recognise(float, width).map(|it| self.shortened(it)).filter(|it| it.fits(width));
        self.fixed_floats.known.insert((float, width), fixed);
        fixed
    }

    fn recognise(&mut self, float: Halves, width: Width) -> Option<Fixed> {
        if float.iter().all(|&half| self.is_known(half)) {
            return self.of_known(float, width);
        }
        if let Some(&half) = float.iter().find(|&&half| matches!(self.node(half), Node::Choice(_))) {
            return self.of_cases(float, width, half);
        }
        let (zero, top) = (self.zero(), usize::from(width == Width::Bits64));
        let sign = (width.sign() >> (32 * top)) as u32;
        let with_top = |term| if top == 1 { [float[0], term] } else { [term, zero] };
        match self.node(float[top]).clone() {
            Node::Binary(Binary::Xor, inner, bits) if self.as_constant(bits) == Some(sign) => {
                let inner = self.fixed(with_top(inner), width)?;
                Some(self.negated(inner))
            }
            Node::Binary(Binary::And, inner, bits) if self.as_constant(bits) == Some(sign - 1) => {
                let inner = self.fixed(with_top(inner), width)?;
                let (negated, is_negative) = (self.negated(inner), self.is_below(inner, 0.0, false));
                let steps = self.select(is_negative, negated.steps, inner.steps, Mask::ALL);
                let bounds = [0, inner.bounds[1].max(negated.bounds[1])];
                Some(Fixed { steps, bounds, is_plain: true, ..inner })
            }
            Node::Unary(op, a) if width == Width::Bits32 => {
                self.of_result(Operation::Unary(op, width), [[a, zero]; 2])
            }
            Node::Binary(op, a, b) if width == Width::Bits32 => {
                self.of_result(Operation::Binary(op, width), [[a, zero], [b, zero]])
            }
            Node::Half { operation, operands, is_high } if operation.widths().1 == width => {
                let low = Node::Half { operation, operands: operands.clone(), is_high: false };
                (is_high == (top == 1) && *self.node(float[0]) == low)
                    .then(|| self.of_result(operation, *operands))?
            }
            _ => None,
        }
    }

    fn of_known(&mut self, float: Halves, width: Width) -> Option<Fixed> {
        let lanes =
            if float.iter().all(|&half| self.as_constant(half).is_some()) { 1 } else { 1 << self.lane_bits };
        let bits: Vec<u64> =
            (0..lanes).map(|lane| joined(float.map(|half| self.known(half, lane)))).collect();
        // That leaves out the denormals which are read as zero, and a NaN's payload.
        let values = bits
            .iter()
            .map(|&bits| Some(width.float(bits)).filter(|&it| it.is_finite() && width.rounded(it) == bits));
        let values: Vec<f64> = values.collect::<Option<_>>()?;
        let lowest_bit = |value: &f64| {
            let bits = value.abs().to_bits();
            (bits >> 52) as i32 - 1075 + (bits | 1 << 52).trailing_zeros() as i32
        };
        let exponent = values.iter().filter(|&&it| it != 0.0).map(lowest_bit).min().unwrap_or(0);
        let steps: Vec<i128> =
            values.iter().map(|it| (it * f64::from(-exponent).exp2()) as i32).map(Into::into).collect();
        let bounds = [*steps.iter().min()?, *steps.iter().max()?];
        let steps = self.table(|_, lane| steps[lane % lanes] as u32);
        Some(Fixed { steps, bounds, exponent, is_plain: !bits.contains(&width.sign()) })
            .filter(|it| it.fits(width))
    }

    fn of_cases(&mut self, float: Halves, width: Width, choice: Term) -> Option<Fixed> {
        let mut cases = Vec::new();
        for &(mask, case) in self.cases(choice).iter() {
            let case =
                float.map(|half| if half == choice { case } else { self.read(Word::Term(half), mask) });
            cases.push((mask, self.fixed(case, width)?));
        }
        let exponent = finest(cases.iter().map(|&(_, case)| case));
        let (mut choices, mut bounds, mut is_plain) = (Vec::new(), [LARGEST, -LARGEST], true);
        for (mask, case) in cases {
            let case = self.rescaled(case, exponent)?;
            choices.push((mask, case.steps));
            bounds = [bounds[0].min(case.bounds[0]), bounds[1].max(case.bounds[1])];
            is_plain &= case.is_plain;
        }
        Some(Fixed { steps: self.choice(choices, Mask::ALL), bounds, exponent, is_plain })
    }

    fn of_result(&mut self, operation: Operation, [a, b]: [Halves; 2]) -> Option<Fixed> {
        use Binary::{FAdd, FMax, FMin, FMul};
        match (operation, conversion(operation)) {
            (_, Some((_, to))) if to.kind != Kind::Float => None,
            (_, Some((from, _))) if from.kind == Kind::Float => self.fixed(a, from.width),
            (_, Some((from, _))) => {
                let [steps, high] = self.extend(a, from);
                let bounds = self.signed_bounds(steps)?;
                let sign = if from.kind == Kind::Int {
                    self.with_constant(Binary::SShr, steps, 31)
                } else {
                    self.zero()
                };
                let is_that = high == sign && (from.kind == Kind::Int || bounds[0] >= 0);
                is_that.then_some(Fixed { steps, bounds, exponent: 0, is_plain: true })
            }
            (Operation::Unary(op @ (Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round), width), _) => {
                let a = self.fixed(a, width)?;
                self.rounded(op, a)
            }
            (Operation::Binary(FMul, width), _) => {
                let [a, b] = [self.fixed(a, width)?, self.fixed(b, width)?];
                let (steps, bounds) =
                    (self.binary(Binary::Mul, a.steps, b.steps), product(a.bounds, b.bounds));
                let keeps_sign =
                    |a: Fixed, b: Fixed| a.is_non_negative() || b.bounds[0] > 0 || b.bounds[1] < 0;
                let is_plain = a.is_plain && b.is_plain && keeps_sign(a, b) && keeps_sign(b, a);
                Some(Fixed { steps, bounds, exponent: a.exponent + b.exponent, is_plain })
            }
            (Operation::Binary(op @ (FAdd | FMin | FMax), width), _) => {
                let both = [self.fixed(a, width)?, self.fixed(b, width)?];
                let [a, b] = self.aligned(both)?;
                let ends =
                    |combine: fn(i128, i128) -> i128| [0, 1].map(|end| combine(a.bounds[end], b.bounds[end]));
                if op == FAdd {
                    let steps = self.sum(&[(a.steps, 1), (b.steps, 1)]);
                    return Some(Fixed {
                        steps,
                        bounds: ends(|a, b| a + b),
                        is_plain: a.is_plain || b.is_plain,
                        ..a
                    });
                }
                let is_less = self.compare(Compare::SLt, a.steps, b.steps);
                let steps =
                    self.select(if op == FMin { is_less } else { !is_less }, a.steps, b.steps, Mask::ALL);
                let bounds = ends(if op == FMin { i128::min } else { i128::max });
                Some(Fixed { steps, bounds, is_plain: a.is_plain && b.is_plain, ..a })
            }
            _ => None,
        }
    }

    fn negated(&mut self, float: Fixed) -> Fixed {
        let ([least, most], steps) = (float.bounds, self.sum(&[(float.steps, u32::MAX)]));
        Fixed { steps, bounds: [-most, -least], is_plain: least > 0 || most < 0, ..float }
    }

    fn rounded(&mut self, op: Unary, float: Fixed) -> Option<Fixed> {
        let Ok(count @ 1..) = u32::try_from(-float.exponent) else { return Some(float) };
        (count < 31 && (op == Unary::Floor || op == Unary::Trunc && float.is_non_negative())).then(|| {
            let steps = self.with_constant(Binary::SShr, float.steps, count);
            Fixed { steps, bounds: float.bounds.map(|end| end >> count), exponent: 0, ..float }
        })
    }

    fn aligned(&mut self, [a, b]: [Fixed; 2]) -> Option<[Fixed; 2]> {
        let exponent = finest([a, b].into_iter());
        Some([self.rescaled(a, exponent)?, self.rescaled(b, exponent)?])
    }

    /// With finer steps.
    fn rescaled(&mut self, float: Fixed, exponent: i32) -> Option<Fixed> {
        let count = if float.bounds == [0; 2] { 0 } else { u32::try_from(float.exponent - exponent).ok()? };
        let bounds = float.bounds.map(|end| end << count.min(32));
        (-LARGEST <= bounds[0] && bounds[1] <= LARGEST).then(|| Fixed {
            steps: self.sum(&[(float.steps, 1 << count)]),
            bounds,
            exponent,
            ..float
        })
    }

    /// With the coarsest steps that its sum shows, so that equal floats have equal steps.
    fn shortened(&mut self, float: Fixed) -> Fixed {
        let (parts, constant) = self.linear(float.steps, usize::MAX);
        let count = self.lowest_bits(&parts, constant).trailing_zeros();
        if !(1..31).contains(&count) || float.bounds.iter().any(|end| end.abs() > LARGEST) {
            return float;
        }
        let divided = |bits: u32| (bits.cast_signed() >> count).cast_unsigned();
        let mut quotients = vec![(self.constant(divided(constant)), 1)];
        for (part, factor) in parts {
            quotients.push(match self.is_known(part) {
                true => (self.table(|terms, lane| divided(terms.known(part, lane).wrapping_mul(factor))), 1),
                false => (part, divided(factor)),
            });
        }
        // Both are small and they agree in 32 bits, so they are equal.
        let steps = self.sum(&quotients);
        match self.signed_bounds(steps).filter(|it| it.iter().all(|end| end.abs() << count < LARGEST)) {
            Some(_) => {
                let bounds = float.bounds.map(|end| end >> count);
                Fixed { steps, bounds, exponent: float.exponent + count as i32, ..float }
            }
            None => float,
        }
    }
}

/// The exponent that suits all.
fn finest(floats: impl Iterator<Item = Fixed>) -> i32 {
    floats.filter(|it| it.bounds != [0; 2]).map(|it| it.exponent).min().unwrap_or(0)
}

fn conversion(operation: Operation) -> Option<(Format, Format)> {
    match operation {
        Operation::Convert { from, to } => Some((from, to)),
        Operation::Unary(op, width) => op.conversion().map(|(from, to)| (width.of(from), width.of(to))),
        _ => None,
    }
}
