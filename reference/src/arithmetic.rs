//! Operations built from the primitive ones, shared by the evaluators of source and of compiled code.

use crate::Domain;
use crate::ops::{Binary, Compare, SIGN, Unary};

/// Available on every [`Domain`].
pub trait Arithmetic: Domain {
    fn with_constant(&mut self, op: Binary, a: &Self::Word, b: u32) -> Self::Word {
        let b = self.constant(b);
        self.binary(op, a, &b)
    }

    fn compare_constant(&mut self, op: Compare, a: &Self::Word, b: u32) -> Self::Mask {
        let b = self.constant(b);
        self.compare(op, a, &b)
    }

    fn equals(&mut self, a: &Self::Word, b: u32) -> Self::Mask {
        self.compare_constant(Compare::Eq, a, b)
    }

    fn nonzero(&mut self, a: &Self::Word) -> Self::Mask {
        let zero = self.equals(a, 0);
        self.not(zero)
    }

    fn negative(&mut self, a: &Self::Word) -> Self::Mask {
        self.compare_constant(Compare::SLt, a, 0)
    }

    /// Lanes where `a`, unsigned, is `limit` or more.
    fn at_least(&mut self, a: &Self::Word, limit: u32) -> Self::Mask {
        let below = self.compare_constant(Compare::ULt, a, limit);
        self.not(below)
    }

    fn among<'v>(&mut self, a: &Self::Word, values: impl IntoIterator<Item = &'v u32>) -> Self::Mask {
        values.into_iter().fold(Self::NONE, |lanes, &value| {
            let equal = self.equals(a, value);
            self.or(lanes, equal)
        })
    }

    /// The lanes that a switch sends to the case with these `values`. The default case gives `all` the values
    /// that the switch names.
    fn chooses<'v>(
        &mut self,
        selector: &Self::Word,
        values: &[u32],
        all: Option<impl Iterator<Item = &'v u32>>,
    ) -> Self::Mask {
        let own = self.among(selector, values);
        let named = all.map_or(Self::ALL, |all| self.among(selector, all));
        let unnamed = self.not(named);
        self.or(own, unnamed)
    }

    /// `truth` in the lanes of `mask`, and zero in the others.
    fn word_of(&mut self, mask: Self::Mask, truth: u32) -> Self::Word {
        let (truth, zero) = (self.constant(truth), self.constant(0));
        self.select(mask, &truth, &zero)
    }

    fn minimum(&mut self, less: Compare, a: &Self::Word, b: &Self::Word) -> Self::Word {
        let first = self.compare(less, a, b);
        self.select(first, a, b)
    }

    fn maximum(&mut self, less: Compare, a: &Self::Word, b: &Self::Word) -> Self::Word {
        let second = self.compare(less, a, b);
        self.select(second, b, a)
    }

    fn magnitude(&mut self, a: &Self::Word) -> Self::Word {
        self.negate_by_sign(a, a)
    }

    /// `a`, negated where `sign` is negative.
    fn negate_by_sign(&mut self, a: &Self::Word, sign: &Self::Word) -> Self::Word {
        let (negative, negated) = (self.negative(sign), self.unary(Unary::Neg, a));
        self.select(negative, &negated, a)
    }

    fn signed_divide(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Word {
        let (x, y) = (self.magnitude(a), self.magnitude(b));
        let (quotient, sign) = (self.binary(Binary::UDiv, &x, &y), self.binary(Binary::Xor, a, b));
        self.negate_by_sign(&quotient, &sign)
    }

    /// Takes the dividend's sign.
    fn signed_remainder(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Word {
        let (x, y) = (self.magnitude(a), self.magnitude(b));
        let remainder = self.binary(Binary::URem, &x, &y);
        self.negate_by_sign(&remainder, a)
    }

    /// Takes the divisor's sign.
    fn signed_modulo(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Word {
        let (remainder, sign) = (self.signed_remainder(a, b), self.binary(Binary::Xor, a, b));
        let (signs_differ, left_over) = (self.negative(&sign), self.nonzero(&remainder));
        let (wraps, wrapped) = (self.and(signs_differ, left_over), self.binary(Binary::Add, &remainder, b));
        self.select(wraps, &wrapped, &remainder)
    }

    fn either_negative(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Mask {
        let (a, b) = (self.negative(a), self.negative(b));
        self.or(a, b)
    }

    /// Lanes that divide by zero, or `INT_MIN` by -1.
    fn division_traps(&mut self, signed: bool, a: &Self::Word, b: &Self::Word) -> Self::Mask {
        let by_zero = self.equals(b, 0);
        if !signed {
            return by_zero;
        }
        let (least, minus_one) = (self.equals(a, SIGN), self.equals(b, u32::MAX));
        let overflows = self.and(least, minus_one);
        self.or(by_zero, overflows)
    }

    fn float_negate(&mut self, a: &Self::Word) -> Self::Word {
        self.with_constant(Binary::Xor, a, SIGN)
    }

    fn float_magnitude(&mut self, a: &Self::Word) -> Self::Word {
        self.with_constant(Binary::And, a, !SIGN)
    }

    fn float_subtract(&mut self, a: &Self::Word, b: &Self::Word) -> Self::Word {
        let negated = self.float_negate(b);
        self.binary(Binary::FAdd, a, &negated)
    }

    fn fraction(&mut self, a: &Self::Word) -> Self::Word {
        let floor = self.unary(Unary::Floor, a);
        self.float_subtract(a, &floor)
    }

    /// Lanes whose float, once truncated, does not fit the integer type.
    fn conversion_overflows(&mut self, signed: bool, a: &Self::Word) -> Self::Mask {
        let (above, low, high) = match signed {
            true => (Compare::FLe, -2f32.powi(31), 2f32.powi(31)),
            false => (Compare::FLt, -1.0, 2f32.powi(32)),
        };
        let low = self.constant(low.to_bits());
        let (above, below) =
            (self.compare(above, &low, a), self.compare_constant(Compare::FLt, a, high.to_bits()));
        let fits = self.and(above, below);
        self.not(fits)
    }

    /// Lanes whose float is denormal, given its `magnitude`.
    fn denormal(&mut self, magnitude: &Self::Word) -> Self::Mask {
        let below = self.with_constant(Binary::Sub, magnitude, 1);
        self.compare_constant(Compare::ULt, &below, f32::MIN_POSITIVE.to_bits() - 1)
    }

    /// Lanes whose float is denormal, infinite or NaN, which compilers and devices treat as they like.
    fn unusual(&mut self, a: &Self::Word) -> Self::Mask {
        let (least, infinity) = (f32::MIN_POSITIVE.to_bits(), f32::INFINITY.to_bits());
        let magnitude = self.float_magnitude(a);
        let above_least = self.with_constant(Binary::Sub, &magnitude, least);
        let (not_normal, not_zero) =
            (self.at_least(&above_least, infinity - least), self.nonzero(&magnitude));
        self.and(not_normal, not_zero)
    }
}

impl<D: Domain> Arithmetic for D {}
