//! Operations at 16 and 64 bits, in terms of 32.
//!
//! A value of 64 bits is a pair of terms, so choices, loops and memory need know nothing of widths. Sums keep their
//! normal form all the same: the low term is a plain sum, and the high one a [`Node::Carry`] that holds the whole of
//! it. A value of 16 bits is a masked term, and the mask comes off again inside a sum.

use std::collections::BTreeMap;

use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Format, Kind, Operation, Width};

use super::{Mask, Node, Term, Terms, commutes};

/// The low 32 bits, and the high.
pub(crate) type Halves = [Term; 2];

/// A longer sum is used whole.
const LONGEST_MERGED_SUM: usize = 12;

impl Terms {
    pub(super) fn wide_constant(&self, [low, high]: Halves) -> Option<u64> {
        Some(joined([self.as_constant(low)?, self.as_constant(high)?]))
    }

    pub(crate) fn operate(&mut self, operation: Operation, a: Halves, b: Halves) -> Halves {
        let (width, zero) = (operation.widths().0, self.constant(0));
        let [a, b] = [a, b].map(|operand| self.truncate(operand, width));
        if [a, b].as_flattened().iter().all(|&term| self.is_known(term)) {
            return [0, 32].map(|shift| {
                self.table(|terms, lane| {
                    let [a, b] = [a, b].map(|halves| joined(halves.map(|half| terms.known(half, lane))));
                    (operation.apply(a, b) >> shift) as u32
                })
            });
        }
        let (x, y) = (self.wide_constant(a), self.wide_constant(b));
        if let Some(integer) = self.integer_of_fixed(operation, a, b) {
            return integer;
        }
        let count = y.map(|count| count as u32 % width.bits());
        match (operation, x, y) {
            (Operation::Binary(op, _), Some(_), _) if commutes(op) => self.operate(operation, b, a),
            (Operation::Unary(Unary::Neg, _), ..) => self.wide_sum(&[(a, u64::MAX)], width),
            (Operation::Unary(op @ Unary::CountBits, Width::Bits16), ..) => [self.unary(op, a[0]), zero],
            (Operation::Unary(Unary::Not, _), ..) => {
                let ones = [self.constant(u32::MAX); 2];
                self.operate(Operation::Binary(Binary::Xor, width), a, ones)
            }
            (Operation::Binary(Binary::Add, _), ..) => self.wide_sum(&[(a, 1), (b, 1)], width),
            (Operation::Binary(Binary::Sub, _), ..) => self.wide_sum(&[(a, 1), (b, u64::MAX)], width),
            (Operation::Binary(Binary::Mul, _), _, Some(factor)) => self.wide_sum(&[(a, factor)], width),
            (Operation::Binary(Binary::Shl, _), _, Some(_)) => {
                self.wide_sum(&[(a, 1 << count.unwrap_or(0))], width)
            }
            (Operation::Binary(Binary::Mul, _), ..) => {
                let [x, y] =
                    [a, b].map(|it| if width == Width::Bits16 { self.unmasked(it[0]) } else { it[0] });
                let product = [self.binary(Binary::Mul, x, y), self.opaque(operation, a, b)[1]];
                self.truncate(product, width)
            }
            (Operation::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), _), ..) => {
                [0, 1].map(|half| self.binary(op, a[half], b[half]))
            }
            (Operation::Binary(op @ (Binary::UShr | Binary::SShr), _), _, Some(_)) => {
                let kind = if op == Binary::SShr { Kind::Int } else { Kind::Uint };
                let whole = self.extend(a, width.of(kind));
                let shifted = self.shift_right(op, whole, count.unwrap_or(0));
                self.truncate(shifted, width)
            }
            (Operation::Compare(op @ (Compare::Eq | Compare::ULt | Compare::SLt), _), ..) => {
                let (holds, one) = (self.compare_integers(op, width, a, b), self.constant(1));
                [self.select(holds, one, zero, Mask::ALL), zero]
            }
            (Operation::Convert { from, to }, ..) if from.kind != Kind::Float && to.kind != Kind::Float => {
                let whole = self.extend(a, from);
                self.truncate(whole, to.width)
            }
            _ => {
                let result = self.opaque(operation, a, b);
                self.first_alike(result, operation.widths().1)
            }
        }
    }

    fn opaque(&mut self, operation: Operation, a: Halves, b: Halves) -> Halves {
        let is_swapped = a > b && matches!(operation, Operation::Binary(op, _) if commutes(op));
        let operands = if is_swapped { [b, a] } else { [a, b] };
        [false, true].map(|is_high| self.intern(Node::Half { operation, operands: operands.into(), is_high }))
    }

    fn truncate(&mut self, [low, high]: Halves, width: Width) -> Halves {
        let zero = self.constant(0);
        match width {
            Width::Bits16 => [self.with_constant(Binary::And, low, 0xffff), zero],
            Width::Bits32 => [low, zero],
            Width::Bits64 => [low, high],
        }
    }

    /// An integer as one of 64 bits.
    pub(super) fn extend(&mut self, [mut low, high]: Halves, from: Format) -> Halves {
        if from.kind != Kind::Int || from.width == Width::Bits64 {
            return [low, high];
        }
        if from.width == Width::Bits16 {
            low = self.sign_extended(low, 16);
        }
        [low, self.with_constant(Binary::SShr, low, 31)]
    }

    fn shift_right(&mut self, op: Binary, [low, high]: Halves, count: u32) -> Halves {
        let top = self.with_constant(op, high, count % 32);
        match count {
            0 => [low, high],
            1..32 if op == Binary::SShr && high == self.with_constant(op, low, 31) => {
                [self.with_constant(op, low, count), high]
            }
            1..32 => {
                let rest = self.with_constant(Binary::UShr, low, count);
                [self.sum(&[(rest, 1), (high, 1 << (32 - count))]), top]
            }
            _ if op == Binary::SShr => [top, self.with_constant(op, high, 31)],
            _ => [top, self.constant(0)],
        }
    }

    pub(crate) fn compare_integers(&mut self, op: Compare, width: Width, a: Halves, b: Halves) -> Mask {
        let format = width.of(if op == Compare::SLt { Kind::Int } else { Kind::Uint });
        let [a, b] = [a, b].map(|operand| {
            let operand = self.truncate(operand, width);
            self.extend(operand, format)
        });
        if width != Width::Bits64 {
            return self.compare(op, a[0], b[0]);
        }
        let is_tied = self.compare(Compare::Eq, a[1], b[1]);
        let by_high = self.compare(op, a[1], b[1]);
        let by_low = self.compare(if op == Compare::Eq { op } else { Compare::ULt }, a[0], b[0]);
        self.masks.select(is_tied, by_low, by_high)
    }

    /// A term with the same low 16 bits.
    pub(crate) fn unmasked(&self, term: Term) -> Term {
        self.constant_operand(Binary::And, term)
            .filter(|&(_, mask)| mask == 0xffff)
            .map_or(term, |(inner, _)| inner)
    }

    /// The sum of values times their coefficients.
    fn wide_sum(&mut self, operands: &[(Halves, u64)], width: Width) -> Halves {
        if width == Width::Bits16 {
            let parts: Vec<_> =
                operands.iter().map(|&([low, _], factor)| (self.unmasked(low), factor as u32)).collect();
            let sum = self.sum(&parts);
            let (mut parts, constant) = self.linear(sum, usize::MAX);
            parts.iter_mut().for_each(|(_, factor)| *factor &= 0xffff);
            let sum = self.collect(parts, constant & 0xffff);
            return self.truncate([sum; 2], width);
        }
        let (mut parts, mut constant) = (BTreeMap::<Halves, u64>::new(), 0u64);
        for &(operand, factor) in operands {
            let (inner, offset) = self.wide_linear(operand);
            for (part, coefficient) in inner {
                let total = parts.entry(part).or_default();
                *total = total.wrapping_add(coefficient.wrapping_mul(factor));
            }
            constant = constant.wrapping_add(offset.wrapping_mul(factor));
        }
        let parts: Vec<_> = parts.into_iter().filter(|&(_, factor)| factor != 0).collect();
        let high = match parts[..] {
            [([_, high], 1)] if constant == 0 => high,
            // Nothing is carried.
            _ if parts.iter().all(|&(_, factor)| factor as u32 == 0) => {
                self.half_of_sum(&parts, constant, 32)
            }
            _ => self.intern(Node::Carry(parts.as_slice().into(), constant)),
        };
        let low = self.half_of_sum(&parts, constant, 0);
        self.truncate([low, high], width)
    }

    /// The sum of the low terms, with these 32 bits of each coefficient.
    fn half_of_sum(&mut self, parts: &[(Halves, u64)], constant: u64, shift: u32) -> Term {
        let one = self.constant(1);
        let parts = parts.iter().map(|&([low, _], factor)| (low, factor)).chain([(one, constant)]);
        self.sum(&parts.map(|(term, factor)| (term, (factor >> shift) as u32)).collect::<Vec<_>>())
    }

    fn wide_linear(&mut self, value @ [low, high]: Halves) -> (Vec<(Halves, u64)>, u64) {
        match (self.as_constant(low), self.node(high).clone()) {
            (Some(low), Node::Constant(high)) => (Vec::new(), joined([low, high])),
            (_, Node::Carry(parts, constant))
                if parts.len() <= LONGEST_MERGED_SUM && self.half_of_sum(&parts, constant, 0) == low =>
            {
                (parts.to_vec(), constant)
            }
            _ => (vec![(value, 1)], 0),
        }
    }
}

pub(super) fn joined([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
