//! The loops over 64 lanes. Each is compiled for AVX-512, AVX2 and the baseline, and chosen at run time.

use std::rc::Rc;

use multiversion::multiversion;

use super::{LANES, Word};
use crate::ops::{Binary, Compare, Unary};

pub(super) type Row = [u32; LANES];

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

/// Allocates first, so that the results go straight from registers to their place.
#[inline(always)]
fn fresh(fill: impl FnOnce(&mut Row)) -> Rc<Row> {
    let mut row = Rc::new([0; LANES]);
    fill(Rc::get_mut(&mut row).expect("it is new"));
    row
}

/// Gives the lanes of `mask` the words that `new` has for them.
///
/// Two halves keep the mask's bits as wide as the words. With an `if` in place of the shifts, this compiles to gathers.
#[inline(always)]
pub(super) fn replace(row: &mut Row, mask: u64, new: impl Fn(usize) -> u32) {
    for (half, mask) in [mask as u32, (mask >> 32) as u32].into_iter().enumerate() {
        for bit in 0..32 {
            let (lane, taken) = (half * 32 + bit, ((mask << (31 - bit)).cast_signed() >> 31).cast_unsigned());
            row[lane] ^= (row[lane] ^ new(lane)) & taken;
        }
    }
}

vectorised! {
    pub(super) fn unary(op: Unary, a: &Row) -> Rc<Row> {
        fresh(#[inline(always)] |row| {
            specialize!(op: Unary { Not Neg CountBits SToF UToF FToS FToU Floor Trunc } => for lane in 0..LANES {
                row[lane] = op.apply(a[lane]);
            })
        })
    }

    pub(super) fn binary(op: Binary, a: &Word, b: &Word) -> Rc<Row> {
        fresh(#[inline(always)] |row| {
            let mut room = (None, None);
            let (a, b) = (a.row(&mut room.0), b.row(&mut room.1));
            specialize!(op: Binary { Add Sub Mul UDiv URem And Or Xor Shl UShr SShr FAdd FMul } => for lane in 0..LANES {
                row[lane] = op.apply(a[lane], b[lane]);
            })
        })
    }

    pub(super) fn compare(op: Compare, a: &Word, b: &Word) -> u64 {
        let mut room = (None, None);
        let (a, b) = (a.row(&mut room.0), b.row(&mut room.1));
        let mut halves = [0u32; 2];
        specialize!(op: Compare { Eq ULt SLt FEq FLt FLe } => for (half, mask) in halves.iter_mut().enumerate() {
            for bit in 0..32 {
                *mask |= u32::from(op.apply(a[half * 32 + bit], b[half * 32 + bit])) << bit;
            }
        });
        u64::from(halves[0]) | u64::from(halves[1]) << 32
    }

    pub(super) fn blend(mask: u64, inside: &Word, outside: &Word) -> Rc<Row> {
        fresh(#[inline(always)] |row| {
            *row = *outside.row(&mut None);
            blend_into(row, mask, inside);
        })
    }

    pub(super) fn blend_into(row: &mut Row, mask: u64, inside: &Word) {
        let mut room = None;
        let inside = inside.row(&mut room);
        replace(row, mask, |lane| inside[lane]);
    }
}
