//! Unsigned bounds on terms. They end loops such as `i < (n & 3)`, and settle most checks of an index, a
//! divisor or a shift count, without the solver.

use hlslsmith_machine::Operation;
use hlslsmith_machine::ops::{Binary, Unary};

use super::{Mask, Node, Term, Terms, Unknown};

/// How many operations deep signed bounds are looked for.
const SIGNED_DEPTH: u32 = 5;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) least: u32,
    pub(crate) most: u32,
}

impl Range {
    pub(crate) const FULL: Self = Self::new(0, u32::MAX);

    const fn new(least: u32, most: u32) -> Self {
        Self { least, most }
    }

    fn exactly(bits: u32) -> Self {
        Self::new(bits, bits)
    }

    fn hull(ranges: impl Iterator<Item = Self>) -> Self {
        ranges.reduce(|a, b| Self::new(a.least.min(b.least), a.most.max(b.most))).unwrap_or(Self::FULL)
    }

    /// The integers from `least` to `most`, wrapped.
    fn wrapped(least: i128, most: i128) -> Self {
        if least >> 32 == most >> 32 { Self::new(least as u32, most as u32) } else { Self::FULL }
    }

    /// The bits that may be set.
    pub(crate) fn bits(self) -> u32 {
        u32::MAX.checked_shr(self.most.leading_zeros()).unwrap_or(0)
    }

    /// As floats, and without a sign.
    fn is_finite(self) -> bool {
        self.most <= f32::MAX.to_bits()
    }

    pub(super) fn is_non_negative(self) -> bool {
        self.most as i32 >= 0
    }
}

impl Terms {
    pub(super) fn range_of(&mut self, node: &Node) -> Range {
        match node {
            Node::Constant(bits) => Range::exactly(*bits),
            Node::Table(lanes) => Range::hull(lanes.iter().copied().map(Range::exactly)),
            Node::Unknown(Unknown::LaneBit(_)) | Node::Atom(..) => Range::new(0, 1),
            Node::Unary(Unary::CountBits, _) => Range::new(0, 32),
            Node::Half { operation: Operation::Compare(..), is_high: false, .. } => Range::new(0, 1),
            Node::Half { operation: Operation::Unary(Unary::CountBits, _), is_high: false, .. } => {
                Range::new(0, 64)
            }
            Node::Half { operation, is_high, .. } => {
                Range::new(0, (operation.widths().1.ones() >> if *is_high { 32 } else { 0 }) as u32)
            }
            Node::Unary(op, a) => range_of_unary(*op, self.range(*a)),
            Node::Unknown(_) | Node::Apply(..) | Node::Carry(..) => Range::FULL,
            Node::Sum(parts, constant) => self.range_of_sum(parts, *constant),
            Node::Binary(op, a, b) => range_of_binary(*op, self.range(*a), self.range(*b)),
            Node::Choice(cases) => {
                Range::hull(cases.iter().map(|&(mask, term)| self.range_within(term, mask)))
            }
        }
    }

    /// The range of `term` where `mask` holds, narrowed by the constants that it has been compared with.
    pub(super) fn range_within(&mut self, term: Term, mask: Mask) -> Range {
        let mut range = self.range(term);
        for (&threshold, &below) in self.thresholds.get(&term).into_iter().flatten() {
            if self.masks.and(mask, !below) == Mask::NONE {
                range.most = (threshold - 1).max(range.least);
                break;
            }
            if self.masks.and(mask, below) == Mask::NONE {
                range.least = threshold;
            }
        }
        range
    }

    /// Whether the operands and the true result of `op` are all from 0 to `i32::MAX` where `mask` holds.
    pub(crate) fn stays_small(&mut self, op: Binary, a: Term, b: Term, mask: Mask) -> bool {
        let [a, b] = [a, b].map(|operand| self.range_within(operand, mask));
        let (x, y) = (u64::from(a.most), u64::from(b.most));
        let most = match op {
            Binary::Add => x + y,
            Binary::Sub if a.least >= b.most => x,
            Binary::Mul => x * y,
            Binary::Shl if y < 32 => x << y,
            _ => return false,
        };
        most.max(x).max(y) < 1 << 31
    }

    /// The least and the most that `term` may be as a signed number, if that says anything.
    pub(super) fn signed_bounds(&self, term: Term) -> Option<[i128; 2]> {
        self.signed_bounds_within(term, SIGNED_DEPTH)
    }

    fn signed_bounds_within(&self, term: Term, depth: u32) -> Option<[i128; 2]> {
        let (range, signed) = (self.range(term), |bits: u32| i128::from(bits.cast_signed()));
        if range.is_non_negative() || range.least.cast_signed() < 0 {
            return Some([range.least, range.most].map(signed));
        }
        let inner = |term| self.signed_bounds_within(term, depth.checked_sub(1)?);
        let hull = |[a, b]: [i128; 2], [x, y]: [i128; 2]| [a.min(x), b.max(y)];
        let bounds = match self.node(term) {
            Node::Table(lanes) => lanes.iter().map(|&bits| [signed(bits); 2]).reduce(hull),
            Node::Choice(cases) => {
                cases.iter().try_fold([i128::MAX, i128::MIN], |all, &(_, case)| Some(hull(all, inner(case)?)))
            }
            Node::Sum(parts, constant) => {
                parts.iter().try_fold([signed(*constant); 2], |[a, b], &(part, factor)| {
                    let [x, y] = product(inner(part)?, [signed(factor); 2]);
                    Some([a + x, b + y])
                })
            }
            &Node::Binary(Binary::Mul, a, b) => Some(product(inner(a)?, inner(b)?)),
            &Node::Binary(Binary::SShr, a, count) => {
                let (whole, count) = ([i32::MIN, i32::MAX].map(Into::into), self.as_constant(count)? & 31);
                Some(inner(a).unwrap_or(whole).map(|end| end >> count))
            }
            _ => None,
        };
        bounds.filter(|bounds| bounds.iter().all(|&end| i32::try_from(end).is_ok()))
    }

    fn range_of_sum(&self, parts: &[(Term, u32)], constant: u32) -> Range {
        let (mut least, mut most) = (i128::from(constant), i128::from(constant));
        for &(term, coefficient) in parts {
            let range = self.range(term);
            let [a, b] =
                [range.least, range.most].map(|end| i128::from(end) * i128::from(coefficient as i32));
            least += a.min(b);
            most += a.max(b);
        }
        Range::wrapped(least, most)
    }
}

/// The bounds of a product, from those of its factors.
pub(super) fn product([a, b]: [i128; 2], [x, y]: [i128; 2]) -> [i128; 2] {
    let mut corners = [a * x, a * y, b * x, b * y];
    corners.sort_unstable();
    [corners[0], corners[3]]
}

/// Floats without a sign are ordered as their bits are, and these operations keep the order.
fn range_of_unary(op: Unary, a: Range) -> Range {
    let keeps_order = match op {
        Unary::UToF => true,
        Unary::SToF => a.is_non_negative(),
        Unary::FToS | Unary::FToU => a.most < ((1u32 << 31) as f32).to_bits(),
        Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round => a.is_finite(),
        _ => false,
    };
    if keeps_order { Range::new(op.apply(a.least), op.apply(a.most)) } else { Range::FULL }
}

pub(super) fn range_of_binary(op: Binary, a: Range, b: Range) -> Range {
    match op {
        Binary::FAdd | Binary::FMul if a.is_finite() && b.is_finite() => {
            Range::new(op.apply(a.least, b.least), op.apply(a.most, b.most))
        }
        Binary::And => Range::new(0, a.most.min(b.most)),
        Binary::Or => Range::new(a.least.max(b.least), a.bits() | b.bits()),
        Binary::Xor => Range::new(0, a.bits() | b.bits()),
        Binary::Mul => {
            Range::wrapped(i128::from(a.least) * i128::from(b.least), i128::from(a.most) * i128::from(b.most))
        }
        Binary::UShr if b.most < 32 => Range::new(a.least >> b.most, a.most >> b.least),
        Binary::UShr => Range::new(0, a.most),
        Binary::UDiv if b.least > 0 => Range::new(a.least / b.most, a.most / b.least),
        Binary::URem if b.least > 0 => Range::new(0, a.most.min(b.most - 1)),
        _ => Range::FULL,
    }
}
