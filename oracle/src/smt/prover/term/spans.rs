//! For each lane, the values that a term may have. They show which words of memory a lane may touch.

use hlslsmith_machine::ops::Binary;

use super::range::range_of_binary;
use super::{Mask, Node, Range, Term, Terms};

/// How many operations of an address are looked into.
const DEEPEST: u32 = 6;

/// From `least` to at most `most`, in steps. Only a single value may have a step of zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub(crate) least: u32,
    pub(crate) most: u32,
    pub(crate) step: u32,
}

fn divisor(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { divisor(b, a % b) }
}

impl From<Range> for Span {
    fn from(Range { least, most }: Range) -> Self {
        Self { least, most, step: (least != most).into() }
    }
}

impl Span {
    fn exactly(bits: u32) -> Self {
        Self { least: bits, most: bits, step: 0 }
    }

    fn range(self) -> Range {
        Range { least: self.least, most: self.most }
    }

    fn join(self, other: Self) -> Self {
        let step = divisor(divisor(self.step, other.step), self.least.abs_diff(other.least));
        Self { least: self.least.min(other.least), most: self.most.max(other.most), step }
    }

    fn within(self, range: Range) -> Option<Self> {
        let step = u64::from(self.step.max(1));
        let least =
            u64::from(self.least) + u64::from(range.least.saturating_sub(self.least)).next_multiple_of(step);
        let most = self.most.min(range.most);
        (least <= most.into()).then_some(Self { least: least as u32, most, ..self })
    }

    /// `self + other * factor`.
    fn plus(self, other: Self, factor: u32) -> Self {
        let [a, b] = [other.least, other.most - (other.most - other.least) % other.step.max(1)]
            .map(|end| i128::from(end) * i128::from(factor.cast_signed()));
        let (least, most) = (i128::from(self.least) + a.min(b), i128::from(self.most) + a.max(b));
        if least >> 32 == most >> 32 {
            let step = if a == b { 0 } else { other.step * factor.cast_signed().unsigned_abs() };
            return Self { least: least as u32, most: most as u32, step: divisor(self.step, step) };
        }
        // Only the low bits survive wrapping round.
        let step = 1 << (self.step | other.step.wrapping_mul(factor)).trailing_zeros().min(31);
        Self { least: least as u32 % step, most: u32::MAX, step }
    }

    /// Whether no value of `other` reaches the lowest bit that one of these may have.
    fn is_above(self, other: Self) -> bool {
        (self.least | self.step).trailing_zeros() >= u32::BITS - other.most.leading_zeros()
    }

    fn binary(op: Binary, a: Self, b: Self) -> Self {
        let (plain, is_constant) = (Self::from(range_of_binary(op, a.range(), b.range())), b.least == b.most);
        match op {
            Binary::Or | Binary::Xor if a.is_above(b) || b.is_above(a) => a.plus(b, 1),
            Binary::Mul if is_constant => Self::exactly(0).plus(a, b.least),
            Binary::URem if a.most < b.least => a,
            Binary::And if is_constant && a.range().bits() & !b.least == 0 => a,
            Binary::And if is_constant && b.least != 0 => {
                Self { step: 1 << b.least.trailing_zeros(), ..plain }
            }
            Binary::UShr if is_constant && b.least < 32 && a.step.trailing_zeros() >= b.least => {
                Self { step: a.step >> b.least, ..plain }
            }
            _ => plain,
        }
    }
}

impl Terms {
    /// For each lane, what `term` may be where `mask` holds. `None` if it cannot hold there.
    pub(crate) fn spans(&mut self, term: Term, mask: Mask) -> Vec<Option<Span>> {
        self.spans_to(term, mask, DEEPEST)
    }

    fn spans_to(&mut self, term: Term, mask: Mask, depth: u32) -> Vec<Option<Span>> {
        type Spans = Vec<Option<Span>>;
        fn zip(a: Spans, b: Spans, apply: impl Fn(Span, Span) -> Span) -> Spans {
            a.into_iter().zip(b).map(|(a, b)| Some(apply(a?, b?))).collect()
        }
        let (range, lanes) = (self.range_within(term, mask), 0..1 << self.lane_bits);
        let each = |terms: &Self, span: &dyn Fn(usize) -> Span| -> Spans {
            lanes.clone().map(|lane| terms.may_hold(mask, lane).then(|| span(lane))).collect()
        };
        let depth = if self.masks.budget.spend(1) { depth } else { 0 };
        let spans = match self.node(term).clone() {
            Node::Constant(_) | Node::Table(_) => each(self, &|lane| Span::exactly(self.known(term, lane))),
            Node::Sum(parts, constant) if depth > 0 => {
                parts.iter().fold(each(self, &|_| Span::exactly(constant)), |sum, &(part, factor)| {
                    zip(sum, self.spans_to(part, mask, depth - 1), |sum, part| sum.plus(part, factor))
                })
            }
            Node::Binary(op, a, b) if depth > 0 => {
                let [a, b] = [a, b].map(|operand| self.spans_to(operand, mask, depth - 1));
                zip(a, b, |a, b| Span::binary(op, a, b))
            }
            Node::Choice(cases) if depth > 0 => {
                cases.iter().fold(vec![None; lanes.len()], |all, &(own, case)| {
                    let mask = self.masks.and(mask, own);
                    let own = self.spans_to(case, mask, if cases.len() > 4 { depth / 3 } else { depth - 1 });
                    all.into_iter().zip(own).map(|(a, b)| a.into_iter().chain(b).reduce(Span::join)).collect()
                })
            }
            _ => each(self, &|_| range.into()),
        };
        spans.into_iter().map(|span| span?.within(range)).collect()
    }

    /// Masks test the bits of the lane first.
    fn may_hold(&self, mut mask: Mask, lane: usize) -> bool {
        while let Some(decision) = self.masks.decision(mask).filter(|it| it.atom.0 < self.lane_bits) {
            mask = if lane >> decision.atom.0 & 1 != 0 { decision.then } else { decision.otherwise };
        }
        mask != Mask::NONE
    }
}
