//! Turns comparisons into masks.
//!
//! Masks treat different atoms as unrelated, so relations are built in where they are cheap. A comparison that
//! depends on the lane alone is a mask over the bits of its number. One with a constant is a combination of
//! unsigned thresholds, each of which implies the next higher one: `x <= 3` is then `x < 4`, and the cases of
//! a switch exclude each other.

use hlslsmith_machine::Width;
use hlslsmith_machine::ops::{Compare, SIGN};

use super::{Mask, Node, Term, Terms};

const INFINITY: i64 = f32::INFINITY.to_bits() as i64;
const LARGEST_DENORMAL: i64 = f32::MIN_POSITIVE.to_bits() as i64 - 1;
const MOST_CLAMPED_CASES: usize = 5;
const MOST_ADDRESS_CASES: usize = 16;

impl Terms {
    pub(crate) fn compare(&mut self, op: Compare, a: Term, b: Term) -> Mask {
        if let Some(pairs) = self.known_pairs(a, b) {
            return pairs.into_iter().fold(Mask::NONE, |holds, (mask, a, b)| {
                let lanes = self.compare_known(op, a, b, 0, 0);
                let here = self.masks.and(mask, lanes);
                self.masks.or(holds, here)
            });
        }
        let zero = self.zero();
        if op != Compare::ULt
            && let Some(holds) = self.compare_fixed(op, Width::Bits32, [a, zero], [b, zero])
        {
            return holds;
        }
        let (least, most) = if op == Compare::SLt { (SIGN, SIGN - 1) } else { (0, u32::MAX) };
        match (op, self.as_constant(a), self.as_constant(b)) {
            (Compare::FEq | Compare::FLt | Compare::FLe, _, Some(constant)) => {
                self.compare_float(op, a, constant, false)
            }
            (Compare::FEq | Compare::FLt | Compare::FLe, Some(constant), _) => {
                self.compare_float(op, b, constant, true)
            }
            (Compare::FEq, ..) => self.atom(op, a.min(b), a.max(b)),
            (Compare::FLt | Compare::FLe, ..) => self.atom(op, a, b),
            (Compare::Eq, Some(constant), _) => self.within(b, constant, constant),
            (Compare::Eq, _, Some(constant)) => self.within(a, constant, constant),
            (_, Some(constant), _) => !self.within(b, least, constant),
            (_, _, Some(constant)) => !self.within(a, constant, most),
            (Compare::Eq, ..) => self.equal(a, b),
            (Compare::SLt, ..) if self.are_opposite(a, b) => {
                if a < b {
                    self.within(a, SIGN + 1, u32::MAX)
                } else {
                    self.within(b, 1, SIGN - 1)
                }
            }
            _ => self.less(op, a, b),
        }
    }

    /// A condition that chooses as `mask` does between a value and its negation. TPF has no `abs`, so compilers
    /// take the greater of the two, which differs from a test of the sign only where both are the same.
    pub(super) fn by_sign(&mut self, mask: Mask, then: Term, otherwise: Term) -> Mask {
        let value = then.min(otherwise);
        let negating = |mask: Mask| if then == value { !mask } else { mask };
        let greater = [self.within(value, SIGN + 1, u32::MAX), !self.within(value, 1, SIGN - 1)];
        if greater.contains(&negating(mask)) { negating(self.within(value, SIGN, u32::MAX)) } else { mask }
    }

    pub(crate) fn is_set(&mut self, term: Term) -> Mask {
        let zero = self.constant(0);
        !self.compare(Compare::Eq, term, zero)
    }

    /// Where two addresses are equal. Said as a distance, it excludes that one equals a neighbour of the other.
    pub(crate) fn coincide(&mut self, a: Term, b: Term) -> Mask {
        let (left, right) = (self.cases(a), self.cases(b));
        if left.len() * right.len() > 1 && left.len() * right.len() <= MOST_ADDRESS_CASES {
            let pairs = left.iter().flat_map(|&a| right.iter().map(move |&b| (a, b)));
            return pairs.fold(Mask::NONE, |holds, ((left, a), (right, b))| {
                let (both, equal) = (self.masks.and(left, right), self.coincide(a, b));
                self.masks.select(both, equal, holds)
            });
        }
        let [(a, x), (b, y)] = [a, b].map(|address| self.without_offset(address));
        let [(a, x), (b, y)] = if a < b { [(b, y), (a, x)] } else { [(a, x), (b, y)] };
        let distance = self.sum(&[(a, 1), (b, u32::MAX)]);
        let ((distance, z), wanted) = (self.without_offset(distance), y.wrapping_sub(x));
        let wanted = self.constant(wanted.wrapping_sub(z));
        self.compare(Compare::Eq, distance, wanted)
    }

    /// Compares known terms in the lanes whose number ends in the low `bits` of `lane`.
    fn compare_known(&mut self, op: Compare, a: Term, b: Term, bits: u32, lane: usize) -> Mask {
        if bits == self.lane_bits || self.as_constant(a).and(self.as_constant(b)).is_some() {
            return op.apply(self.known(a, lane), self.known(b, lane)).into();
        }
        let [then, otherwise] =
            [lane | 1 << bits, lane].map(|lane| self.compare_known(op, a, b, bits + 1, lane));
        self.masks.decide(Term(bits), then, otherwise)
    }

    /// Floats of one sign are ordered as their bits are, so a comparison with a constant is two ranges of words.
    fn compare_float(&mut self, op: Compare, term: Term, constant: u32, constant_is_first: bool) -> Mask {
        let magnitude = i64::from(constant & !SIGN);
        let rank = if constant < SIGN { magnitude } else { -magnitude };
        // The ranks that equal the constant. Zeros and denormals all equal each other.
        let (least, most) =
            if magnitude <= LARGEST_DENORMAL { (-LARGEST_DENORMAL, LARGEST_DENORMAL) } else { (rank, rank) };
        let (low, high) = match (op, constant_is_first) {
            (Compare::FEq, _) => (least, most),
            (Compare::FLt, true) => (most + 1, INFINITY),
            (Compare::FLt, false) => (-INFINITY, least - 1),
            (_, true) => (least, INFINITY),
            (_, false) => (-INFINITY, most),
        };
        let halves = [(0, low.max(0), high), (SIGN, (-high).max(0), -low)].into_iter();
        halves.filter(|&(_, first, last)| first <= last && magnitude <= INFINITY).fold(
            Mask::NONE,
            |holds, (sign, first, last)| {
                let inside = self.within(term, sign | first as u32, sign | last as u32);
                self.masks.or(holds, inside)
            },
        )
    }

    fn equal(&mut self, a: Term, b: Term) -> Mask {
        let (left, right) = (self.range(a), self.range(b));
        if a == b || left.most < right.least || right.most < left.least {
            return (a == b).into();
        }
        self.atom(Compare::Eq, a.min(b), a.max(b))
    }

    fn less(&mut self, op: Compare, a: Term, b: Term) -> Mask {
        let (left, right) = (self.range(a), self.range(b));
        let is_unsigned = op == Compare::ULt || left.is_non_negative() && right.is_non_negative();
        if a == b || is_unsigned && left.least >= right.most {
            Mask::NONE
        } else if is_unsigned && left.most < right.least {
            Mask::ALL
        } else {
            self.atom(if is_unsigned { Compare::ULt } else { op }, a, b)
        }
    }

    /// Where `term` is among the words met counting up from `first` to `last`, past the largest if need be.
    fn within(&mut self, term: Term, first: u32, last: u32) -> Mask {
        let cases = self.cases(term);
        let open = cases.iter().filter(|&&(_, case)| self.as_constant(case).is_none()).count();
        // The result of `min` or `clamp` is compared through its operand, so that the bounds relate.
        if (2..=MOST_CLAMPED_CASES).contains(&cases.len()) && open == 1 {
            return cases.iter().fold(Mask::NONE, |holds, &(mask, case)| {
                let inside = self.within(case, first, last);
                self.masks.select(mask, inside, holds)
            });
        }
        if let Node::Table(_) = self.node(term) {
            let inside = self.table(|terms, lane| {
                (terms.known(term, lane).wrapping_sub(first) <= last.wrapping_sub(first)).into()
            });
            return self.is_set(inside);
        }
        if let Node::Sum(parts, offset @ 1..) = self.node(term).clone() {
            let rest = self.sum_of_parts(&parts, 0);
            return self.within(rest, first.wrapping_sub(offset), last.wrapping_sub(offset));
        }
        let from_first = !self.below(term, first);
        let to_last = last.checked_add(1).map_or(Mask::ALL, |end| self.below(term, end));
        if first <= last { self.masks.and(from_first, to_last) } else { self.masks.or(from_first, to_last) }
    }

    fn below(&mut self, term: Term, threshold: u32) -> Mask {
        let range = self.range(term);
        if threshold <= range.least || threshold > range.most {
            return (threshold > range.most).into();
        }
        let (constant, zero) = (self.constant(threshold), self.zero());
        if let Some(holds) = self.compare_fixed(Compare::ULt, Width::Bits32, [term, zero], [constant, zero]) {
            return holds;
        }
        let known = self.thresholds.entry(term).or_default();
        if let Some(&mask) = known.get(&threshold) {
            return mask;
        }
        let lower = known.range(..threshold).next_back().map_or(Mask::NONE, |(_, &mask)| mask);
        let higher = known.range(threshold..).next().map_or(Mask::ALL, |(_, &mask)| mask);
        let atom = self.atom(Compare::ULt, term, constant);
        let mask = self.masks.select(atom, higher, lower);
        self.thresholds.entry(term).or_default().insert(threshold, mask);
        mask
    }

    fn atom(&mut self, op: Compare, a: Term, b: Term) -> Mask {
        let atom = self.intern(Node::Atom(op, a, b));
        self.masks.decide(atom, Mask::ALL, Mask::NONE)
    }
}
