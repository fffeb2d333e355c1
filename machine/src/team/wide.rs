//! A set of the lanes of a whole group.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use crate::LANES;

/// The largest group has 1,024 threads.
const PARTS: usize = 1024 / LANES;

/// A mask for each 64 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wide(pub [u64; PARTS]);

impl Wide {
    pub const NONE: Self = Self([0; PARTS]);
    pub const ALL: Self = Self([u64::MAX; PARTS]);

    pub(crate) fn from_parts(parts: impl IntoIterator<Item = u64>) -> Self {
        let mut all = Self::NONE;
        all.0.iter_mut().zip(parts).for_each(|(own, part)| *own = part);
        all
    }

    /// Some of the 64 lanes with this number.
    pub(crate) fn in_part(part: usize, lanes: u64) -> Self {
        let mut all = Self::NONE;
        all.0[part] = lanes;
        all
    }

    pub(crate) fn has(&self, lane: usize) -> bool {
        self.0[lane / LANES] >> (lane % LANES) & 1 != 0
    }

    pub(crate) fn first(&self) -> Option<usize> {
        let part = self.0.iter().position(|&lanes| lanes != 0)?;
        Some(part * LANES + self.0[part].trailing_zeros() as usize)
    }
}

impl From<u64> for Wide {
    fn from(lanes: u64) -> Self {
        Self::in_part(0, lanes)
    }
}

impl FromIterator<usize> for Wide {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Self {
        let mut all = Self::NONE;
        lanes.into_iter().for_each(|lane| all.0[lane / LANES] |= 1 << (lane % LANES));
        all
    }
}

impl BitAnd for Wide {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] & other.0[part]))
    }
}

impl BitOr for Wide {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|part| self.0[part] | other.0[part]))
    }
}

impl BitOrAssign for Wide {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Wide {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|lanes| !lanes))
    }
}
