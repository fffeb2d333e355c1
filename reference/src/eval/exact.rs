//! When arithmetic gives the same bits everywhere.
//!
//! Compilers reassociate, fuse and divide by reciprocals, so one correctly rounded step is not enough. We trust
//! only a *grid*, on which sums are exact in any order: for a `float`, the multiples of 1/256 below 2^15. A value of
//! minimum precision is trusted only if its fewest bits hold it. Each function returns the lanes that cannot be trusted,
//! which are none where the domain shows the effect of rounding by itself.

use hlslsmith_hlsl::Scalar;
use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Arithmetic, At, Domain, Kind, Width};

/// See [`Width::grid`].
fn grid(scalar: Scalar) -> (u32, f64) {
    match scalar {
        Scalar::Min10Float => (64, 2.0),
        Scalar::Min16Float => Width::Bits16.grid(),
        _ => scalar.width().grid(),
    }
}

/// The domain computes with all the bits of a minimum-precision float, so it cannot show what fewer would give.
pub(super) fn is_shaken<D: Domain>(domain: &D, scalar: Scalar) -> bool {
    domain.shakes() && !scalar.is_minimum()
}

/// For a result that is never exact.
pub(super) fn always_rounds<D: Domain>(domain: &D, scalar: Scalar) -> D::Mask {
    if is_shaken(domain, scalar) { D::NONE } else { D::ALL }
}

fn steps<D: Domain>(at: &mut At<D>, scalar: Scalar, a: &D::Word) -> D::Word {
    at.with(Binary::FMul, a, at.width.rounded(grid(scalar).0.into()))
}

pub(super) fn off_grid<D: Domain>(domain: &mut D, scalar: Scalar, words: &[&D::Word]) -> D::Mask {
    if is_shaken(domain, scalar) {
        return D::NONE;
    }
    let mut at = domain.at(scalar.width());
    words.iter().fold(D::NONE, |lanes, a| {
        let (steps, magnitude) = (steps(&mut at, scalar, a), at.float_magnitude(a));
        let floor = at.unary(Unary::Floor, &steps);
        let whole = at.compare(Compare::FEq, &steps, &floor);
        let small = at.against(Compare::ULt, &magnitude, at.width.rounded(grid(scalar).1));
        let on_grid = at.domain.and(whole, small);
        // Arithmetic flushes a denormal onto the grid, but a compiler that folds it may not.
        let (off_grid, denormal) = (at.domain.not(on_grid), at.denormal(&magnitude));
        let off_grid = at.domain.or(off_grid, denormal);
        at.domain.or(lanes, off_grid)
    })
}

pub(super) fn product_rounds<D: Domain>(
    domain: &mut D,
    scalar: Scalar,
    [a, b, product]: [&D::Word; 3],
) -> D::Mask {
    if is_shaken(domain, scalar) {
        return D::NONE;
    }
    // A product can be rounded onto the grid, so look at the bits that were lost.
    let mut at = domain.at(scalar.width());
    let [x, y] = [a, b].map(|factor| {
        let steps = steps(&mut at, scalar, factor);
        at.unary(Unary::FToS, &steps)
    });
    let fine = at.binary(Binary::Mul, &x, &y);
    let lost = at.with_constant(Binary::And, &fine, grid(scalar).0 - 1);
    let (rounded, off_grid) = (at.nonzero(&lost), off_grid(domain, scalar, &[a, b, product]));
    domain.or(rounded, off_grid)
}

pub(super) fn quotient_rounds<D: Domain>(
    domain: &mut D,
    scalar: Scalar,
    [a, b, quotient]: [&D::Word; 3],
) -> D::Mask {
    if is_shaken(domain, scalar) {
        return D::NONE;
    }
    let mut at = domain.at(scalar.width());
    let mantissa = at.with(Binary::And, b, (1 << at.width.fraction_bits()) - 1);
    let (not_power_of_two, off_grid) = (at.nonzero(&mantissa), off_grid(domain, scalar, &[a, b, quotient]));
    domain.or(not_power_of_two, off_grid)
}

/// For an integer that becomes a float of the width `to`.
pub(super) fn integer_rounds<D: Domain>(domain: &mut D, from: Scalar, to: Width, a: &D::Word) -> D::Mask {
    let (mut at, most) = (domain.at(from.width()), 2 << to.fraction_bits());
    if most >= at.width.ones() || at.domain.shakes() {
        return D::NONE;
    }
    let magnitude = if from.is_signed() { at.magnitude(a) } else { a.clone() };
    let fits = at.against(Compare::ULt, &magnitude, most + 1);
    domain.not(fits)
}

/// For a float that becomes one of another width. Devices round it in either direction.
pub(super) fn float_rounds<D: Domain>(domain: &mut D, from: Width, to: Width, a: &D::Word) -> D::Mask {
    let there = domain.at(from).convert(Kind::Float, to.of(Kind::Float), a);
    let back = domain.at(to).convert(Kind::Float, from.of(Kind::Float), &there);
    let is_kept = domain.at(from).compare(Compare::FEq, a, &back);
    let (before, after) = (domain.at(from).unusual(a), domain.at(to).unusual(&there));
    let (is_lost, unusual) = (domain.not(is_kept), domain.or(before, after));
    domain.or(is_lost, unusual)
}

/// For a value of a minimum-precision type. The least integer is left out, since dividing it may trap.
pub(super) fn needs_more_bits<D: Domain>(domain: &mut D, scalar: Scalar, a: &D::Word) -> D::Mask {
    match scalar {
        Scalar::Min16Float => float_rounds(domain, Width::Bits32, Width::Bits16, a),
        Scalar::Min10Float => off_grid(domain, scalar, &[a]),
        Scalar::Min16Uint => domain.at_least(a, 1 << 16),
        _ => {
            let magnitude = domain.magnitude(a);
            domain.at_least(&magnitude, 1 << (least_bits(scalar) - 1))
        }
    }
}

/// Of an integer of minimum precision.
pub(super) fn least_bits(scalar: Scalar) -> u32 {
    if scalar == Scalar::Min12Int { 12 } else { 16 }
}

pub(super) fn either_unusual<D: Domain>(at: &mut At<D>, a: &D::Word, b: &D::Word) -> D::Mask {
    let (a, b) = (at.unusual(a), at.unusual(b));
    at.domain.or(a, b)
}

/// Lanes where the bits of a float may be others: compilers keep neither the sign of a zero nor the payload of a NaN.
pub(super) fn has_open_bits<D: Domain>(at: &mut At<D>, a: &D::Word) -> D::Mask {
    let magnitude = at.float_magnitude(a);
    let (zero, unusual) = (at.equals(&magnitude, 0), at.unusual(a));
    at.domain.or(zero, unusual)
}
