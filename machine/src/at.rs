//! A domain's primitive operations at any width.

use crate::ops::{Binary, Compare, Unary};
use crate::{Domain, Format, Kind, Operation, Width};

/// See [`Domain::at`].
pub struct At<'d, D> {
    pub domain: &'d mut D,
    pub width: Width,
}

impl<D: Domain> At<'_, D> {
    /// As many of the low `bits` as the width has.
    #[inline(always)]
    pub fn constant(&mut self, bits: u64) -> D::Word {
        let low = self.domain.constant((bits & self.width.ones()) as u32);
        if self.width != Width::Bits64 {
            return low;
        }
        let high = self.domain.constant((bits >> 32) as u32);
        self.domain.join(&low, &high)
    }

    #[inline(always)]
    pub fn unary(&mut self, op: Unary, a: &D::Word) -> D::Word {
        match (self.width, op.conversion()) {
            (Width::Bits32, _) => self.domain.unary(op, a),
            (width, Some((from, to))) => self.convert(from, width.of(to), a),
            (width, None) => self.domain.operate(Operation::Unary(op, width), a, a),
        }
    }

    #[inline(always)]
    pub fn binary(&mut self, op: Binary, a: &D::Word, b: &D::Word) -> D::Word {
        match self.width {
            Width::Bits32 => self.domain.binary(op, a, b),
            width => self.domain.operate(Operation::Binary(op, width), a, b),
        }
    }

    #[inline(always)]
    pub fn compare(&mut self, op: Compare, a: &D::Word, b: &D::Word) -> D::Mask {
        if self.width == Width::Bits32 {
            return self.domain.compare(op, a, b);
        }
        let (holds, one) =
            (self.domain.operate(Operation::Compare(op, self.width), a, b), self.domain.constant(1));
        self.domain.compare(Compare::Eq, &holds, &one)
    }

    /// Takes `a` for a number of this width and of the kind `from`.
    pub fn convert(&mut self, from: Kind, to: Format, a: &D::Word) -> D::Word {
        let plain = [Unary::SToF, Unary::UToF, Unary::FToS, Unary::FToU];
        match plain.into_iter().find(|op| op.conversion() == Some((from, to.kind))) {
            Some(op) if (self.width, to.width) == (Width::Bits32, Width::Bits32) => self.domain.unary(op, a),
            _ => self.domain.operate(Operation::Convert { from: self.width.of(from), to }, a, a),
        }
    }

    /// Lanes whose float, once truncated, does not fit the integers `to`.
    pub fn overflows(&mut self, to: Format, a: &D::Word) -> D::Mask {
        // Some bounds are beyond what a half can hold.
        if self.width == Width::Bits16 {
            let wider = self.convert(Kind::Float, Width::Bits32.of(Kind::Float), a);
            return self.domain.at(Width::Bits32).overflows(to, &wider);
        }
        let (width, half) = (self.width, to.width.sign() as f64);
        let (least, end) = if to.kind == Kind::Int { (-half, half) } else { (0.0, 2.0 * half) };
        // Where floats lie further apart than integers, none is between the least and the integer before it.
        let is_dense = least - width.float(width.rounded(least - 1.0)) == 1.0;
        let (above, low) = if is_dense { (Compare::FLt, least - 1.0) } else { (Compare::FLe, least) };
        let [low, end] = [low, end].map(|bound| self.constant(width.rounded(bound)));
        let (above, below) = (self.compare(above, &low, a), self.compare(Compare::FLt, a, &end));
        let fits = self.domain.and(above, below);
        self.domain.not(fits)
    }

    /// `op` on `a` and a constant of the whole width.
    #[inline(always)]
    pub fn with(&mut self, op: Binary, a: &D::Word, b: u64) -> D::Word {
        let b = self.constant(b);
        self.binary(op, a, &b)
    }

    #[inline(always)]
    pub fn against(&mut self, op: Compare, a: &D::Word, b: u64) -> D::Mask {
        let b = self.constant(b);
        self.compare(op, a, &b)
    }
}
