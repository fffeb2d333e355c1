//! Operations built from the primitive ones, shared by the evaluators of source and of compiled code.

use crate::ops::{Binary, Compare, Unary};
use crate::{At, Domain, Kind, Width};

type Word<A> = <<A as Arithmetic>::Of as Domain>::Word;
type Mask<A> = <<A as Arithmetic>::Of as Domain>::Mask;

/// Available on every [`Domain`], for 32 bits, and [`At`] any width. A constant of 32 bits has zeros above it.
pub trait Arithmetic: Sized {
    type Of: Domain;

    fn primitives(&mut self) -> At<'_, Self::Of>;

    fn with_constant(&mut self, op: Binary, a: &Word<Self>, b: u32) -> Word<Self> {
        self.primitives().with(op, a, b.into())
    }

    fn compare_constant(&mut self, op: Compare, a: &Word<Self>, b: u32) -> Mask<Self> {
        self.primitives().against(op, a, b.into())
    }

    fn equals(&mut self, a: &Word<Self>, b: u32) -> Mask<Self> {
        self.compare_constant(Compare::Eq, a, b)
    }

    fn nonzero(&mut self, a: &Word<Self>) -> Mask<Self> {
        let zero = self.equals(a, 0);
        self.primitives().domain.not(zero)
    }

    fn negative(&mut self, a: &Word<Self>) -> Mask<Self> {
        self.compare_constant(Compare::SLt, a, 0)
    }

    /// Lanes where `a`, unsigned, is `limit` or more.
    fn at_least(&mut self, a: &Word<Self>, limit: u32) -> Mask<Self> {
        let below = self.compare_constant(Compare::ULt, a, limit);
        self.primitives().domain.not(below)
    }

    fn among<'v>(&mut self, a: &Word<Self>, values: impl IntoIterator<Item = &'v u32>) -> Mask<Self> {
        values.into_iter().fold(Self::Of::NONE, |lanes, &value| {
            let equal = self.equals(a, value);
            self.primitives().domain.or(lanes, equal)
        })
    }

    /// The lanes that a switch sends to the case with these `values`. The default case gives `all` the values
    /// that the switch names.
    fn chooses<'v>(
        &mut self,
        selector: &Word<Self>,
        values: &[u32],
        all: Option<impl Iterator<Item = &'v u32>>,
    ) -> Mask<Self> {
        let own = self.among(selector, values);
        let named = all.map_or(Self::Of::ALL, |all| self.among(selector, all));
        let unnamed = self.primitives().domain.not(named);
        self.primitives().domain.or(own, unnamed)
    }

    /// `truth` in the lanes of `mask`, and zero in the others.
    fn word_of(&mut self, mask: Mask<Self>, truth: u32) -> Word<Self> {
        let (truth, zero) = (self.primitives().domain.constant(truth), self.primitives().domain.constant(0));
        self.primitives().domain.select(mask, &truth, &zero)
    }

    fn minimum(&mut self, less: Compare, a: &Word<Self>, b: &Word<Self>) -> Word<Self> {
        let first = self.primitives().compare(less, a, b);
        self.primitives().domain.select(first, a, b)
    }

    fn maximum(&mut self, less: Compare, a: &Word<Self>, b: &Word<Self>) -> Word<Self> {
        let second = self.primitives().compare(less, a, b);
        self.primitives().domain.select(second, b, a)
    }

    fn magnitude(&mut self, a: &Word<Self>) -> Word<Self> {
        self.negate_by_sign(a, a)
    }

    /// `a`, negated where `sign` is negative.
    fn negate_by_sign(&mut self, a: &Word<Self>, sign: &Word<Self>) -> Word<Self> {
        let (negative, negated) = (self.negative(sign), self.primitives().unary(Unary::Neg, a));
        self.primitives().domain.select(negative, &negated, a)
    }

    fn signed_divide(&mut self, a: &Word<Self>, b: &Word<Self>) -> Word<Self> {
        let (x, y) = (self.magnitude(a), self.magnitude(b));
        let (quotient, sign) =
            (self.primitives().binary(Binary::UDiv, &x, &y), self.primitives().binary(Binary::Xor, a, b));
        self.negate_by_sign(&quotient, &sign)
    }

    /// Takes the dividend's sign.
    fn signed_remainder(&mut self, a: &Word<Self>, b: &Word<Self>) -> Word<Self> {
        let (x, y) = (self.magnitude(a), self.magnitude(b));
        let remainder = self.primitives().binary(Binary::URem, &x, &y);
        self.negate_by_sign(&remainder, a)
    }

    /// Takes the divisor's sign.
    fn signed_modulo(&mut self, a: &Word<Self>, b: &Word<Self>) -> Word<Self> {
        let (remainder, sign) = (self.signed_remainder(a, b), self.primitives().binary(Binary::Xor, a, b));
        let (signs_differ, left_over) = (self.negative(&sign), self.nonzero(&remainder));
        let (wraps, wrapped) = (
            self.primitives().domain.and(signs_differ, left_over),
            self.primitives().binary(Binary::Add, &remainder, b),
        );
        self.primitives().domain.select(wraps, &wrapped, &remainder)
    }

    fn either_negative(&mut self, a: &Word<Self>, b: &Word<Self>) -> Mask<Self> {
        let (a, b) = (self.negative(a), self.negative(b));
        self.primitives().domain.or(a, b)
    }

    /// Lanes that divide by zero, or `INT_MIN` by -1.
    fn division_traps(&mut self, signed: bool, a: &Word<Self>, b: &Word<Self>) -> Mask<Self> {
        let by_zero = self.equals(b, 0);
        if !signed {
            return by_zero;
        }
        let mut at = self.primitives();
        let (least, minus_one) =
            (at.against(Compare::Eq, a, at.width.sign()), at.against(Compare::Eq, b, u64::MAX));
        let overflows = self.primitives().domain.and(least, minus_one);
        self.primitives().domain.or(by_zero, overflows)
    }

    /// Lanes where `result`, which `op` made of the `int`s `a` and `b`, is not the true one.
    fn wraps_signed(
        &mut self,
        op: Binary,
        a: &Word<Self>,
        b: &Word<Self>,
        result: &Word<Self>,
    ) -> Mask<Self> {
        let at = self.primitives();
        if at.width == Width::Bits32 && at.domain.stays_small(op, a, b) {
            return Self::Of::NONE;
        }
        let (actual, fitting) = match op {
            Binary::Add | Binary::Sub => {
                // A sum that wrapped has the sign of neither part. `a - b` wraps if adding `b` back does.
                let (sum, first) = if op == Binary::Add { (result, a) } else { (a, result) };
                let [x, y] = [first, b].map(|part| self.primitives().binary(Binary::Xor, part, sum));
                let changed = self.primitives().binary(Binary::And, &x, &y);
                return self.negative(&changed);
            }
            Binary::Mul => {
                let top = self.primitives().width.bits() - 1;
                (
                    self.primitives().binary(Binary::SMulHigh, a, b),
                    self.with_constant(Binary::SShr, result, top),
                )
            }
            Binary::Shl => (self.primitives().binary(Binary::SShr, result, b), a.clone()),
            _ => return Self::Of::NONE,
        };
        let fits = self.primitives().compare(Compare::Eq, &actual, &fitting);
        self.primitives().domain.not(fits)
    }

    fn float_negate(&mut self, a: &Word<Self>) -> Word<Self> {
        let mut at = self.primitives();
        at.with(Binary::Xor, a, at.width.sign())
    }

    fn float_magnitude(&mut self, a: &Word<Self>) -> Word<Self> {
        let mut at = self.primitives();
        at.with(Binary::And, a, !at.width.sign())
    }

    fn float_subtract(&mut self, a: &Word<Self>, b: &Word<Self>) -> Word<Self> {
        let negated = self.float_negate(b);
        self.primitives().binary(Binary::FAdd, a, &negated)
    }

    fn fraction(&mut self, a: &Word<Self>) -> Word<Self> {
        let floor = self.primitives().unary(Unary::Floor, a);
        self.float_subtract(a, &floor)
    }

    /// Lanes whose float, once truncated, does not fit the integers of its own width.
    fn conversion_overflows(&mut self, signed: bool, a: &Word<Self>) -> Mask<Self> {
        let mut at = self.primitives();
        at.overflows(at.width.of(if signed { Kind::Int } else { Kind::Uint }), a)
    }

    /// Lanes whose float is denormal, given its `magnitude`.
    fn denormal(&mut self, magnitude: &Word<Self>) -> Mask<Self> {
        let below = self.with_constant(Binary::Sub, magnitude, 1);
        let mut at = self.primitives();
        at.against(Compare::ULt, &below, (1 << at.width.fraction_bits()) - 1)
    }

    /// Lanes whose float is denormal, infinite or NaN, which compilers and devices treat as they like.
    fn unusual(&mut self, a: &Word<Self>) -> Mask<Self> {
        let (magnitude, mut at) = (self.float_magnitude(a), self.primitives());
        let (least, infinity) = (1 << at.width.fraction_bits(), at.width.rounded(f64::INFINITY));
        let above_least = at.with(Binary::Sub, &magnitude, least);
        let (normal, not_zero) =
            (at.against(Compare::ULt, &above_least, infinity - least), at.nonzero(&magnitude));
        at.domain.without(not_zero, normal)
    }
}

impl<D: Domain> Arithmetic for D {
    type Of = D;

    #[inline(always)]
    fn primitives(&mut self) -> At<'_, D> {
        self.at(Width::Bits32)
    }
}

impl<D: Domain> Arithmetic for At<'_, D> {
    type Of = D;

    #[inline(always)]
    fn primitives(&mut self) -> At<'_, D> {
        self.domain.at(self.width)
    }
}
