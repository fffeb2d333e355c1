//! Between masks and rows, in each kind of vector instruction. The optimiser vectorises these two loops badly.

use super::LANES;
use super::rows::Row;

/// Instructions that this processor has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vectors {
    avx512: bool,
    avx2: bool,
}

impl Vectors {
    /// # Safety
    ///
    /// The processor must have AVX-512 F if `avx512` is set, and AVX2 if `avx2` is.
    pub(super) const unsafe fn new(avx512: bool, avx2: bool) -> Self {
        Self { avx512, avx2 }
    }

    /// Gives the lanes of `mask` the words that `new` has for them.
    #[inline(always)]
    pub(super) fn replace(self, row: &mut Row, mask: u64, new: &Row) {
        match self {
            // SAFETY: `new` was promised the instructions.
            #[cfg(target_arch = "x86_64")]
            Self { avx512: true, .. } => unsafe { x86::replace_512(row, mask, new) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Self { avx2: true, .. } => unsafe { x86::replace_256(row, mask, new) },
            _ => (0..LANES).for_each(|lane| {
                row[lane] ^= (row[lane] ^ new[lane]) & (mask >> lane & 1).wrapping_neg() as u32;
            }),
        }
    }

    /// The lanes whose top bit is set.
    #[inline(always)]
    pub(super) fn negative(self, row: &Row) -> u64 {
        match self {
            // SAFETY: `new` was promised the instructions.
            #[cfg(target_arch = "x86_64")]
            Self { avx512: true, .. } => unsafe { x86::negative_512(row) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Self { avx2: true, .. } => unsafe { x86::negative_256(row) },
            _ => (0..LANES).fold(0, |mask, lane| mask | u64::from(row[lane] >> 31) << lane),
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::must_cast;

    use super::Row;

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub(super) fn replace_512(row: &mut Row, mask: u64, new: &Row) {
        for (part, (old, new)) in
            row.as_chunks_mut::<16>().0.iter_mut().zip(new.as_chunks::<16>().0).enumerate()
        {
            *old = must_cast(_mm512_mask_blend_epi32(
                (mask >> (16 * part)) as u16,
                must_cast(*old),
                must_cast(*new),
            ));
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn replace_256(row: &mut Row, mask: u64, new: &Row) {
        for (part, (old, new)) in
            row.as_chunks_mut::<8>().0.iter_mut().zip(new.as_chunks::<8>().0).enumerate()
        {
            // Each lane's bit moves to the top of its word, which is where the blend looks.
            let bits = _mm256_set1_epi32((mask >> (8 * part)) as i32);
            let tops = _mm256_sllv_epi32(bits, _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
            *old = must_cast(_mm256_blendv_ps(must_cast(*old), must_cast(*new), must_cast(tops)));
        }
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub(super) fn negative_512(row: &Row) -> u64 {
        let mut mask = 0;
        for (part, words) in row.as_chunks::<16>().0.iter().enumerate() {
            mask |=
                u64::from(_mm512_cmplt_epi32_mask(must_cast(*words), _mm512_setzero_si512())) << (16 * part);
        }
        mask
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn negative_256(row: &Row) -> u64 {
        let mut mask = 0;
        for (part, words) in row.as_chunks::<8>().0.iter().enumerate() {
            mask |= (_mm256_movemask_ps(must_cast(*words)) as u64) << (8 * part);
        }
        mask
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn available() -> [Vectors; 3] {
        #[cfg(target_arch = "x86_64")]
        let (avx512, avx2) = (is_x86_feature_detected!("avx512f"), is_x86_feature_detected!("avx2"));
        #[cfg(not(target_arch = "x86_64"))]
        let (avx512, avx2) = (false, false);
        [Vectors { avx512, avx2 }, Vectors { avx512: false, avx2 }, Vectors { avx512: false, avx2: false }]
    }

    #[test]
    fn each_bit_of_a_mask_is_its_own_lane() {
        let old: Row = std::array::from_fn(|lane| lane as u32);
        let new = old.map(|word| !word);
        for vectors in available() {
            for mask in (0..LANES).flat_map(|lane| [1 << lane, !(1 << lane)]) {
                let mut row = old;
                vectors.replace(&mut row, mask, &new);
                let expected: Row = std::array::from_fn(|lane| [old, new][(mask >> lane & 1) as usize][lane]);
                assert_eq!(row, expected, "{vectors:?}");
                assert_eq!(vectors.negative(&row), mask, "{vectors:?}");
            }
        }
    }
}
