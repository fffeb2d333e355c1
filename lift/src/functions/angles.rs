//! The inverse trigonometric functions, within a few units in the last place.

use std::f32::consts::{FRAC_PI_2, PI};

use hlslsmith_ir::Op;

use super::float;
use crate::builder::{Builder, Scalar, Scalars};

const ONE: u32 = 1f32.to_bits();
const TWO: u32 = 2f32.to_bits();
const MINUS_ONE: u32 = (-1f32).to_bits();

impl Builder {
    /// The series converges quickly for half of an angle that is at most an eighth of a turn.
    pub(crate) fn arctangent(&mut self, x: &[Scalar]) -> Scalars {
        let (size, turned) = (self.compute(Op::FAbs, &[x]), self.compute(Op::FDiv, &[&float(-1.0), x]));
        let tangent = self.choose((&size, Op::FGe, ONE), &turned, x);
        let square = self.compute(Op::FMul, &[&tangent, &tangent]);
        let secant_squared = self.chain(&square, &[(Op::FAdd, ONE)]);
        let secant = self.compute(Op::Sqrt, &[&secant_squared]);
        let divisor = self.chain(&secant, &[(Op::FAdd, ONE)]);
        let half = self.compute(Op::FDiv, &[&tangent, &divisor]);
        let square = self.compute(Op::FMul, &[&half, &half]);
        let series = (0..8u8).rev().fold(Scalars::from(&float(2.0 / 17.0)[..]), |sum, term| {
            let rest = self.compute(Op::FMul, &[&square, &sum]);
            let sign = if term % 2 == 0 { 2.0 } else { -2.0 };
            self.compute(Op::FAdd, &[&rest, &float(sign / f32::from(2 * term + 1))])
        });
        let angle = self.compute(Op::FMul, &[&half, &series]);
        // This is zero, but gives the angle a quarter of a sine's tolerance. Compilers use rougher series.
        let slack = self.compute(Op::Sin, &[&float(0.0)]);
        let slack = self.chain(&slack, &[(Op::FMul, 0.25f32.to_bits())]);
        let angle = self.compute(Op::FAdd, &[&angle, &slack]);
        let quarter = self.choose((x, Op::FLt, 0), &float(-FRAC_PI_2), &float(FRAC_PI_2));
        let steep = self.compute(Op::FAdd, &[&angle, &quarter]);
        self.choose((&size, Op::FGe, ONE), &steep, &angle)
    }

    pub(crate) fn arcsine(&mut self, x: &[Scalar]) -> Scalars {
        let cosine = self.root_around_one(Op::FMul, x);
        let tangent = self.compute(Op::FDiv, &[x, &cosine]);
        self.arctangent(&tangent)
    }

    pub(crate) fn arccosine(&mut self, x: &[Scalar]) -> Scalars {
        let tangent = self.root_around_one(Op::FDiv, x);
        let half = self.arctangent(&tangent);
        self.chain(&half, &[(Op::FMul, TWO)])
    }

    /// Of the point `(x, y)`.
    pub(crate) fn angle_of(&mut self, y: &[Scalar], x: &[Scalar]) -> Scalars {
        let size = self.compute(Op::FAbs, &[x]);
        let slope = self.compute(Op::FDiv, &[y, &size]);
        let angle = self.arctangent(&slope);
        let (back, half_turn) =
            (self.compute(Op::FNeg, &[&angle]), self.choose((y, Op::FLt, 0), &float(-PI), &float(PI)));
        let mirrored = self.compute(Op::FAdd, &[&half_turn, &back]);
        self.choose((x, Op::FLt, 0), &mirrored, &angle)
    }

    /// The square root of `(1 - x) op (1 + x)`.
    fn root_around_one(&mut self, op: Op, x: &[Scalar]) -> Scalars {
        let (less, more) =
            (self.chain(x, &[(Op::FMul, MINUS_ONE), (Op::FAdd, ONE)]), self.chain(x, &[(Op::FAdd, ONE)]));
        let both = self.compute(op, &[&less, &more]);
        self.compute(Op::Sqrt, &[&both])
    }
}
