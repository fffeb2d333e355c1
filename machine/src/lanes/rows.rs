//! The loops over 64 lanes. Each is compiled for AVX-512, AVX2 and the baseline, and chosen at run time.

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

use super::vectors::Vectors;
use super::{LANES, Word};
use crate::ops::{Binary, Compare, Unary};
use crate::{Kind, Operation};

pub(super) type Row = [u32; LANES];

/// A row on cache lines of its own, so that no vector straddles two.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Aligned(pub(super) Row);

/// Repeats `$body` with `$op` as a constant, so that each loop is compiled for one operation and vectorises.
macro_rules! specialize {
    ($op:ident: $ty:ident { $($variant:ident)* } => $body:expr) => {
        match $op {
            $($ty::$variant => {
                let $op = $ty::$variant;
                $body
            })*
            // The listed operations may be all there are.
            #[allow(unreachable_patterns)]
            _ => $body,
        }
    };
}

macro_rules! vectorised {
    ($($function:item)*) => {$(
        #[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
        $function
    )*};
}

/// The instructions that the `vectorised!` function around it is compiled for.
macro_rules! vectors {
    () => {
        // SAFETY: each version of a function is called only on a processor that has its features.
        unsafe {
            Vectors::new(target_cfg_f!(target_feature = "avx512f"), target_cfg_f!(target_feature = "avx2"))
        }
    };
}

/// `a / b` and `a % b` for a `b` that is not zero. No vector instruction divides integers, and doubles do it exactly.
#[inline(always)]
fn divide(a: u32, b: u32) -> (u32, u32) {
    // Adding this rounds to an integer and leaves it in the low bits. Unlike a cast, it vectorises.
    const WHOLE: f64 = (1u64 << 52) as f64;
    let exact = f64::from(a) / f64::from(b);
    let nearest = exact + WHOLE;
    let quotient = (nearest.to_bits() as u32).wrapping_sub(u32::from(nearest - WHOLE > exact));
    (quotient, a.wrapping_sub(quotient.wrapping_mul(b)))
}

vectorised! {
    pub(super) fn unary(op: Unary, a: &Row) -> Word {
        Word::filled(#[inline(always)] |row| {
            specialize!(op: Unary { Not Neg CountBits SToF UToF FToS FToU Floor Trunc } => for lane in 0..LANES {
                row[lane] = op.apply(a[lane]);
            })
        })
    }

    pub(super) fn binary(op: Binary, a: &Word, b: &Word) -> Word {
        Word::filled(#[inline(always)] |row| {
            let mut room = (None, None);
            let (a, b) = (a.row(vectors!(), &mut room.0), b.row(vectors!(), &mut room.1));
            specialize!(op: Binary { Add Sub Mul UDiv URem And Or Xor Shl UShr SShr FAdd FMul } => for lane in 0..LANES {
                row[lane] = match (op, a[lane], b[lane]) {
                    (Binary::UDiv, a, b @ 1..) => divide(a, b).0,
                    (Binary::URem, a, b @ 1..) => divide(a, b).1,
                    (_, a, b) => op.apply(a, b),
                };
            })
        })
    }

    pub(super) fn compare(op: Compare, a: &Word, b: &Word) -> u64 {
        let mut room = (None, None);
        let (a, b) = (a.row(vectors!(), &mut room.0), b.row(vectors!(), &mut room.1));
        specialize!(op: Compare { Eq ULt SLt FEq FLt FLe } => {
            let mut holds = [0; LANES];
            for lane in 0..LANES {
                holds[lane] = u32::from(op.apply(a[lane], b[lane])).wrapping_neg();
            }
            vectors!().negative(&holds)
        })
    }

    /// The usual operations on integers of any width. The others are too slow to gain from it.
    pub(super) fn operate(operation: Operation, a: &Word, b: &Word) -> Option<Word> {
        let (a, b) = (a.wide_row(vectors!()), b.wide_row(vectors!()));
        macro_rules! each {
            ($operation:expr) => {
                Some(Word::from_lanes(#[inline(always)] |lane| $operation.apply(a[lane], b[lane])))
            };
        }
        macro_rules! among {
            ($kind:ident, $op:ident, $width:ident: $($variant:ident)*) => {
                match $op {
                    $($kind::$variant => each!(Operation::$kind($kind::$variant, $width)),)*
                    _ => None,
                }
            };
        }
        match operation {
            Operation::Binary(op, width) => among!(Binary, op, width: Add Sub Mul And Or Xor Shl UShr SShr),
            Operation::Compare(op, width) => among!(Compare, op, width: Eq ULt SLt),
            Operation::Convert { from, to } if to.kind != Kind::Float => {
                let to = to.width.of(Kind::Uint);
                match from.kind {
                    Kind::Int => each!(Operation::Convert { from: from.width.of(Kind::Int), to }),
                    Kind::Uint => each!(Operation::Convert { from: from.width.of(Kind::Uint), to }),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub(super) fn zip(words: [&Word; 3], is_odd: impl Fn([u32; 3]) -> bool, combine: impl Fn([u32; 3]) -> u32) -> Option<Word> {
        let mut room = (None, None, None);
        let (a, b) = (words[0].row(vectors!(), &mut room.0), words[1].row(vectors!(), &mut room.1));
        let (c, mut any_is_odd) = (words[2].row(vectors!(), &mut room.2), false);
        let word = Word::filled(#[inline(always)] |row| for lane in 0..LANES {
            any_is_odd |= is_odd([a[lane], b[lane], c[lane]]);
            row[lane] = combine([a[lane], b[lane], c[lane]]);
        });
        (!any_is_odd).then_some(word)
    }

    pub(super) fn blend(mask: u64, inside: &Word, outside: &Word) -> Word {
        Word::filled(#[inline(always)] |row| {
            *row = *outside.row(vectors!(), &mut None);
            vectors!().replace(row, mask, inside.row(vectors!(), &mut None));
        })
    }

    pub(super) fn blend_into(row: &mut Row, mask: u64, inside: &Word) {
        vectors!().replace(row, mask, inside.row(vectors!(), &mut None));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dividing_in_doubles_is_exact() {
        // Quotients just under and over a whole number or a half are where rounding would show.
        let near = |word: u32| [word.wrapping_sub(1), word, word.wrapping_add(1)];
        let edges =
            (0..32).flat_map(|bit| [1 << bit, u32::MAX >> bit, u32::MAX / (2 * bit + 3)]).flat_map(near);
        for divisor in edges.clone() {
            for dividend in edges.clone() {
                let multiple = dividend - dividend.checked_rem(divisor).unwrap_or(0);
                let a: Row = std::array::from_fn(|lane| near([dividend, multiple][lane % 2])[lane % 3]);
                for op in [Binary::UDiv, Binary::URem] {
                    let result = binary(op, &a.into(), &divisor.into());
                    assert_eq!(
                        std::array::from_fn(|lane| result.lane(lane)),
                        a.map(|a| op.apply(a, divisor))
                    );
                }
            }
        }
    }
}
