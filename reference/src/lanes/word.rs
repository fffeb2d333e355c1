//! A word in each of 64 lanes, and the vectorised loops over them.
//!
//! A word that is the same in all lanes stays a scalar, and any other is shared, so that copies are cheap.

use std::rc::Rc;

use multiversion::multiversion;

use super::LANES;
use crate::ops::{Binary, Compare, Unary};

type Row = [u32; LANES];

#[derive(Clone, Debug)]
pub struct Word(Bits);

#[derive(Clone, Debug)]
enum Bits {
    Same(u32),
    Each(Rc<Row>),
}

impl From<u32> for Word {
    fn from(bits: u32) -> Self {
        Self(Bits::Same(bits))
    }
}

impl From<Row> for Word {
    #[inline(always)]
    fn from(row: Row) -> Self {
        Self(Bits::Each(Rc::new(row)))
    }
}

impl Word {
    pub fn lane(&self, lane: usize) -> u32 {
        match &self.0 {
            Bits::Same(bits) => *bits,
            Bits::Each(row) => row[lane],
        }
    }

    #[inline(always)]
    fn row(&self) -> Row {
        match &self.0 {
            Bits::Same(bits) => [*bits; LANES],
            Bits::Each(row) => **row,
        }
    }

    #[inline]
    pub(super) fn unary(&self, op: Unary) -> Self {
        match &self.0 {
            Bits::Same(a) => op.apply(*a).into(),
            Bits::Each(a) => unary(op, a),
        }
    }

    #[inline]
    pub(super) fn binary(&self, op: Binary, other: &Self) -> Self {
        match (&self.0, &other.0) {
            (Bits::Same(a), Bits::Same(b)) => op.apply(*a, *b).into(),
            _ => binary(op, self, other),
        }
    }

    #[inline]
    pub(super) fn compare(&self, op: Compare, other: &Self) -> u64 {
        match (&self.0, &other.0) {
            (Bits::Same(a), Bits::Same(b)) => u64::from(op.apply(*a, *b)).wrapping_neg(),
            _ => compare(op, self, other),
        }
    }

    #[inline]
    pub(super) fn assign(&mut self, mask: u64, value: &Self) {
        match mask {
            0 => {}
            u64::MAX => self.clone_from(value),
            _ => blend(self, mask, value),
        }
    }
}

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

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn unary(op: Unary, a: &Row) -> Word {
    let mut row = *a;
    specialize!(op: Unary { Not Neg SToF UToF FToS FToU Floor Trunc } => for bits in &mut row {
        *bits = op.apply(*bits);
    });
    row.into()
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn binary(op: Binary, a: &Word, b: &Word) -> Word {
    let (mut row, b) = (a.row(), b.row());
    specialize!(op: Binary { Add Sub Mul UDiv URem And Or Xor Shl UShr SShr FAdd FMul } => for lane in 0..LANES {
        row[lane] = op.apply(row[lane], b[lane]);
    });
    row.into()
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn compare(op: Compare, a: &Word, b: &Word) -> u64 {
    let (a, b) = (a.row(), b.row());
    // Two halves keep the mask's bits as wide as the words, which vectorises better.
    let mut halves = [0u32; 2];
    specialize!(op: Compare { Eq ULt SLt FEq FLt FLe } => for (half, mask) in halves.iter_mut().enumerate() {
        for bit in 0..32 {
            *mask |= u32::from(op.apply(a[half * 32 + bit], b[half * 32 + bit])) << bit;
        }
    });
    u64::from(halves[0]) | u64::from(halves[1]) << 32
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn blend(target: &mut Word, mask: u64, value: &Word) {
    let (mut row, value) = (target.row(), value.row());
    for (half, mask) in [mask as u32, (mask >> 32) as u32].into_iter().enumerate() {
        for bit in 0..32 {
            let lane = half * 32 + bit;
            row[lane] = if mask & 1 << bit != 0 { value[lane] } else { row[lane] };
        }
    }
    match &mut target.0 {
        Bits::Each(shared) => *Rc::make_mut(shared) = row,
        Bits::Same(_) => *target = row.into(),
    }
}
