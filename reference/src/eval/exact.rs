//! When float arithmetic gives the same bits everywhere.
//!
//! Compilers reassociate, fuse and divide by reciprocals, so one correctly rounded step is not enough. We trust
//! only the *grid* of multiples of 1/256 below 2^15, on which sums are exact in any order. Each function
//! returns the lanes that cannot be trusted.

use crate::ops::{Binary, Compare, Unary};
use crate::{Arithmetic, Domain};

const STEPS_PER_UNIT: f32 = 256.0;
const GRID_LIMIT: f32 = 32768.0;
const MANTISSA: u32 = (1 << 23) - 1;

fn steps<D: Domain>(domain: &mut D, a: &D::Word) -> D::Word {
    domain.with_constant(Binary::FMul, a, STEPS_PER_UNIT.to_bits())
}

pub(super) fn off_grid<D: Domain>(domain: &mut D, words: &[&D::Word]) -> D::Mask {
    words.iter().fold(D::NONE, |lanes, a| {
        let (steps, magnitude) = (steps(domain, a), domain.float_magnitude(a));
        let floor = domain.unary(Unary::Floor, &steps);
        let whole = domain.compare(Compare::FEq, &steps, &floor);
        let small = domain.compare_constant(Compare::ULt, &magnitude, GRID_LIMIT.to_bits());
        let on_grid = domain.and(whole, small);
        // Arithmetic flushes a denormal onto the grid, but a compiler that folds it may not.
        let (off_grid, denormal) = (domain.not(on_grid), domain.denormal(&magnitude));
        let off_grid = domain.or(off_grid, denormal);
        domain.or(lanes, off_grid)
    })
}

pub(super) fn product_rounds<D: Domain>(
    domain: &mut D,
    a: &D::Word,
    b: &D::Word,
    product: &D::Word,
) -> D::Mask {
    // A product can be rounded onto the grid, so look at the bits that were lost.
    let [x, y] = [a, b].map(|factor| {
        let steps = steps(domain, factor);
        domain.unary(Unary::FToS, &steps)
    });
    let fine = domain.binary(Binary::Mul, &x, &y);
    let lost = domain.with_constant(Binary::And, &fine, STEPS_PER_UNIT as u32 - 1);
    let (rounded, off_grid) = (domain.nonzero(&lost), off_grid(domain, &[a, b, product]));
    domain.or(rounded, off_grid)
}

pub(super) fn quotient_rounds<D: Domain>(
    domain: &mut D,
    a: &D::Word,
    b: &D::Word,
    quotient: &D::Word,
) -> D::Mask {
    let mantissa = domain.with_constant(Binary::And, b, MANTISSA);
    let (not_power_of_two, off_grid) = (domain.nonzero(&mantissa), off_grid(domain, &[a, b, quotient]));
    domain.or(not_power_of_two, off_grid)
}

pub(super) fn integer_rounds<D: Domain>(domain: &mut D, signed: bool, a: &D::Word) -> D::Mask {
    let magnitude = if signed { domain.magnitude(a) } else { a.clone() };
    domain.at_least(&magnitude, (1 << 24) + 1)
}

pub(super) fn either_unusual<D: Domain>(domain: &mut D, a: &D::Word, b: &D::Word) -> D::Mask {
    let (a, b) = (domain.unusual(a), domain.unusual(b));
    domain.or(a, b)
}
