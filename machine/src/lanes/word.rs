//! Operations on a word in each of 64 lanes.
//!
//! Most words have one value, or two: a comparison, or a counter that only some lanes have stepped. Those stay
//! scalars. Any other word is a shared row, so that copies are cheap.

use std::num::NonZeroU64;

use super::LANES;
use super::packed::{Bits, Word};
use super::rows::{self, Aligned, Row};
use super::vectors::Vectors;
use crate::Operation;
use crate::ops::{Binary, Compare, Unary};

/// `inside` in `lanes` and `outside` in the others. The two are equal exactly if `lanes` is all of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) lanes: NonZeroU64,
    pub(super) inside: u32,
    pub(super) outside: u32,
}

impl Pair {
    #[inline(always)]
    fn same(bits: u32) -> Self {
        Self { lanes: NonZeroU64::MAX, inside: bits, outside: bits }
    }

    #[inline(always)]
    fn new(lanes: u64, inside: u32, outside: u32) -> Self {
        match NonZeroU64::new(lanes) {
            None => Self::same(outside),
            Some(lanes) if lanes == NonZeroU64::MAX || inside == outside => Self::same(inside),
            Some(lanes) => Self { lanes, inside, outside },
        }
    }

    /// The one division of the lanes that suits both, if there is one.
    #[inline(always)]
    fn shared_lanes(self, other: Self) -> Option<u64> {
        let (ours, theirs) = (self.lanes.get(), other.lanes.get());
        (ours == theirs || ours == u64::MAX || theirs == u64::MAX).then_some(ours & theirs)
    }

    /// The value in all of `lanes`, if they agree.
    #[inline(always)]
    fn within(self, lanes: u64) -> Option<u32> {
        match lanes & self.lanes.get() {
            0 => Some(self.outside),
            common => (common == lanes).then_some(self.inside),
        }
    }
}

impl From<u32> for Word {
    #[inline(always)]
    fn from(bits: u32) -> Self {
        Pair::same(bits).into()
    }
}

impl From<Row> for Word {
    fn from(row: Row) -> Self {
        Self::filled(|fresh| *fresh = row)
    }
}

impl Word {
    #[inline]
    pub fn lane(&self, lane: usize) -> u32 {
        match self.bits() {
            Bits::Pair(pair) if pair.lanes.get() >> lane & 1 != 0 => pair.inside,
            Bits::Pair(pair) => pair.outside,
            Bits::Each(row) => row[lane],
        }
    }

    /// All 64 bits of a lane.
    #[inline]
    pub fn wide_lane(&self, lane: usize) -> u64 {
        u64::from(self.lane(lane)) | self.high().map_or(0, |high| u64::from(high.lane(lane)) << 32)
    }

    #[inline(always)]
    pub(super) fn from_lanes(bits: impl Fn(usize) -> u64) -> Self {
        let (mut low, mut high) = ([0; LANES], [0; LANES]);
        for lane in 0..LANES {
            let bits = bits(lane);
            (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
        }
        Self::from_halves(&low, &high)
    }

    #[inline(always)]
    pub(super) fn wide_row(&self, vectors: Vectors) -> [u64; LANES] {
        let mut lanes = self.row(vectors, &mut None).map(u64::from);
        if let Some(high) = self.high() {
            let mut room = None;
            lanes
                .iter_mut()
                .zip(high.row(vectors, &mut room))
                .for_each(|(bits, &high)| *bits |= u64::from(high) << 32);
        }
        lanes
    }

    fn from_halves(low: &Row, high: &Row) -> Self {
        let plain = |row: &Row| if *row == [row[0]; LANES] { Self::from(row[0]) } else { (*row).into() };
        if *high == [0; LANES] { plain(low) } else { Self::with_high(*low, plain(high)) }
    }

    /// `combine` of words of any width. Neighbours often have the same operands, and then share one call.
    #[inline(always)]
    pub(super) fn zip_wide<const N: usize>(words: [&Self; N], combine: impl Fn([u64; N]) -> u64) -> Self {
        let operands = |lane| std::array::from_fn(|k| words[k].wide_lane(lane));
        if words.iter().all(|word| word.is_same()) {
            let bits = combine(operands(0));
            return u32::try_from(bits).map_or_else(|_| Self::from_lanes(|_| bits), Self::from);
        }
        let (mut low, mut high, mut last) = ([0; LANES], [0; LANES], None);
        for lane in 0..LANES {
            let own = operands(lane);
            let bits =
                last.filter(|(earlier, _)| *earlier == own).map_or_else(|| combine(own), |(_, bits)| bits);
            (low[lane], high[lane], last) = (bits as u32, (bits >> 32) as u32, Some((own, bits)));
        }
        Self::from_halves(&low, &high)
    }

    /// Whether it is plain that all lanes have one value.
    #[inline(always)]
    fn is_same(&self) -> bool {
        matches!(self.bits(), Bits::Pair(Pair { lanes: NonZeroU64::MAX, .. }))
    }

    #[inline(never)]
    pub(super) fn operate(&self, operation: Operation, other: &Self) -> Self {
        let by_rows =
            if self.is_same() && other.is_same() { None } else { rows::operate(operation, self, other) };
        by_rows.unwrap_or_else(|| Self::zip_wide([self, other], |[a, b]| operation.apply(a, b)))
    }

    /// `combine` of three words of 32 bits, unless `is_odd` holds in some lane. Both must be inlined to be vectorised.
    #[inline(always)]
    pub(super) fn zip(
        words @ [a, b, c]: [&Self; 3],
        is_odd: impl Fn([u32; 3]) -> bool,
        combine: impl Fn([u32; 3]) -> u32,
    ) -> Option<Self> {
        if a.is_same() && b.is_same() {
            let operands = [a.lane(0), b.lane(0), c.lane(0)];
            return (!is_odd(operands)).then(|| combine(operands).into());
        }
        rows::zip(words, is_odd, combine)
    }

    #[cold]
    fn blend_wide(&self, mask: u64, value: &Self) -> Self {
        Self::from_lanes(|lane| if mask >> lane & 1 != 0 { value } else { self }.wide_lane(lane))
    }

    /// All lanes, which a pair spells out in `room`.
    #[inline(always)]
    pub(super) fn row<'a>(&'a self, vectors: Vectors, room: &'a mut Option<Aligned>) -> &'a Row {
        match self.bits() {
            Bits::Each(row) => row,
            Bits::Pair(Pair { lanes: NonZeroU64::MAX, inside, .. }) => {
                &room.insert(Aligned([inside; LANES])).0
            }
            Bits::Pair(Pair { lanes, inside, outside }) => {
                let row = &mut room.insert(Aligned([outside; LANES])).0;
                vectors.replace(row, lanes.get(), &[inside; LANES]);
                row
            }
        }
    }

    #[inline]
    pub(super) fn unary(&self, op: Unary) -> Self {
        match self.bits() {
            Bits::Pair(a) => Pair::new(a.lanes.get(), op.apply(a.inside), op.apply(a.outside)).into(),
            Bits::Each(a) => rows::unary(op, a),
        }
    }

    #[inline(always)]
    pub(super) fn binary(&self, op: Binary, other: &Self) -> Self {
        if let (Bits::Pair(a), Bits::Pair(b)) = (self.bits(), other.bits())
            && let Some(lanes) = a.shared_lanes(b)
        {
            let inside = op.apply(a.inside, b.inside);
            let outside = if lanes == u64::MAX { inside } else { op.apply(a.outside, b.outside) };
            return Pair::new(lanes, inside, outside).into();
        }
        rows::binary(op, self, other)
    }

    #[inline]
    pub(super) fn compare(&self, op: Compare, other: &Self) -> u64 {
        if let (Bits::Pair(a), Bits::Pair(b)) = (self.bits(), other.bits())
            && let Some(lanes) = a.shared_lanes(b)
        {
            let holds = |a, b| u64::from(op.apply(a, b)).wrapping_neg();
            return lanes & holds(a.inside, b.inside) | !lanes & holds(a.outside, b.outside);
        }
        rows::compare(op, self, other)
    }

    #[inline]
    pub(super) fn assign(&mut self, mask: u64, value: &Self) {
        if mask == u64::MAX {
            return self.clone_from(value);
        }
        if let (Bits::Pair(old), Bits::Pair(new)) = (self.bits(), value.bits())
            && let (Some(inside), Some(outside)) = (new.within(mask), old.within(!mask))
        {
            *self = Pair::new(mask, inside, outside).into();
        } else if mask != 0 {
            self.blend(mask, value);
        }
    }

    fn blend(&mut self, mask: u64, value: &Self) {
        if self.is_wide() || value.is_wide() {
            return *self = self.blend_wide(mask, value);
        }
        match self.own_row() {
            Some(own) => rows::blend_into(own, mask, value),
            None => *self = rows::blend(mask, value, self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Few masks and few values, so that pairs often line up and often collapse.
    const MASKS: [u64; 6] = [0, u64::MAX, 0xff, !0xff, 0xf, 0xf0f0 << 40];

    fn words() -> Vec<Word> {
        let pair = |lanes, inside, outside| Word::from(Pair::new(lanes, inside, outside));
        let pairs = MASKS.into_iter().flat_map(|lanes| [pair(lanes, 0, 3), pair(lanes, 3, u32::MAX)]);
        pairs.chain([std::array::from_fn(|lane| lane as u32 % 5).into()]).collect()
    }

    #[test]
    fn high_bits_survive_every_blend_and_no_operation_of_32() {
        let wide = Word::from_lanes(|lane| (lane as u64) << 40 | 5);
        for (narrow, mask) in words().into_iter().flat_map(|word| MASKS.map(|mask| (word.clone(), mask))) {
            for (old, new) in [(&wide, &narrow), (&narrow, &wide)] {
                let mut target = old.operate(Operation::Binary(Binary::Or, crate::Width::Bits64), old);
                target.assign(mask, new);
                for lane in 0..LANES {
                    assert_eq!(
                        target.wide_lane(lane),
                        if mask >> lane & 1 != 0 { new } else { old }.wide_lane(lane)
                    );
                }
            }
        }
        assert_eq!(wide.binary(Binary::Add, &wide).wide_lane(9), 10);
    }

    #[test]
    fn whole_rows_of_other_widths_give_what_each_lane_would() {
        use crate::{Kind, Width};
        let scattered = Word::from_lanes(|lane| (lane as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let words = [words(), vec![scattered]].concat();
        let mut operations = Vec::new();
        for width in Width::ALL {
            use Binary::*;
            let binary = [Add, Sub, Mul, And, Or, Xor, Shl, UShr, SShr, URem];
            operations.extend(binary.map(|op| Operation::Binary(op, width)));
            operations
                .extend([Compare::Eq, Compare::ULt, Compare::SLt].map(|op| Operation::Compare(op, width)));
            for (kind, to) in
                [Kind::Int, Kind::Uint].into_iter().flat_map(|kind| Width::ALL.map(|to| (kind, to)))
            {
                operations.push(Operation::Convert { from: width.of(kind), to: to.of(Kind::Uint) });
            }
        }
        for (a, b) in words.iter().flat_map(|a| words.iter().map(move |b| (a, b))) {
            for &operation in &operations {
                let result = a.operate(operation, b);
                let is_right =
                    |lane| result.wide_lane(lane) == operation.apply(a.wide_lane(lane), b.wide_lane(lane));
                assert!((0..LANES).all(is_right), "{operation:?}");
            }
        }
    }

    #[test]
    fn every_form_computes_what_each_lane_would() {
        let words = words();
        for (a, b) in words.iter().flat_map(|a| words.iter().map(move |b| (a, b))) {
            for lane in 0..LANES {
                let (x, y) = (a.lane(lane), b.lane(lane));
                assert_eq!(a.unary(Unary::Neg).lane(lane), x.wrapping_neg());
                assert_eq!(a.binary(Binary::Sub, b).lane(lane), x.wrapping_sub(y));
                assert_eq!(a.binary(Binary::And, b).lane(lane), x & y);
                assert_eq!(a.compare(Compare::ULt, b) >> lane & 1 != 0, x < y);
                for mask in MASKS {
                    // The second is the only owner of its row.
                    for mut target in [a.clone(), a.binary(Binary::Or, a)] {
                        target.assign(mask, b);
                        assert_eq!(target.lane(lane), if mask >> lane & 1 != 0 { y } else { x });
                    }
                }
            }
        }
    }
}
