//! Integers of 64 bits, as two words. DXC gives that type to literals with no suffix.

use hlslsmith_dxil::{Binary, Flags, Predicate};
use hlslsmith_ir::{Fallout, Op};
use hlslsmith_machine::Width::{Bits32, Bits64};

use super::integer::{BROKEN, ZERO};
use crate::builder::{Builder, Scalar};

/// The low word comes first.
pub(super) type Pair = [Scalar; 2];

const WORD: f32 = 4_294_967_296.0;

impl Builder {
    pub(super) fn wide(&mut self, op: Binary, flags: Flags, a: Pair, b: Pair) -> Pair {
        let result = self.wrapping(op, a, b);
        let mut faults = Vec::new();
        match op {
            Binary::Shl | Binary::LShr | Binary::AShr => {
                faults.push((BROKEN, self.compare_wide(Predicate::UGe, b, [Scalar::Constant(64), ZERO])));
            }
            Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem => {
                faults.push((Fallout::Undefined, self.compare_wide(Predicate::Eq, b, [ZERO; 2])));
            }
            _ => {}
        }
        if matches!(op, Binary::SDiv | Binary::SRem) {
            let least = self.compare_wide(Predicate::Eq, a, [ZERO, Scalar::Constant(1 << 31)]);
            let minus_one = self.compare_wide(Predicate::Eq, b, [Scalar::Constant(u32::MAX); 2]);
            faults.push((Fallout::Undefined, self.compute_scalar(Op::And, [least, minus_one])));
        }
        for (is_promised, is_signed) in [(flags.no_signed_wrap, true), (flags.no_unsigned_wrap, false)] {
            faults.extend(is_promised.then(|| (BROKEN, self.wraps(op, is_signed, a, b, result))));
        }
        if flags.exact {
            let undo = if matches!(op, Binary::LShr | Binary::AShr) { Binary::Shl } else { Binary::Mul };
            let restored = self.wrapping(undo, result, b);
            faults.push((BROKEN, self.compare_wide(Predicate::Ne, restored, a)));
        }
        faults
            .into_iter()
            .fold(result, |pair, (fallout, holds)| pair.map(|word| self.mark(fallout, &[holds], &[word])[0]))
    }

    fn wraps(&mut self, op: Binary, is_signed: bool, a: Pair, b: Pair, result: Pair) -> Scalar {
        let less = if is_signed { Predicate::SLt } else { Predicate::ULt };
        match op {
            // Adding makes a number less just if what is added is negative.
            Binary::Add | Binary::Sub => {
                let (before, after) = if op == Binary::Add { (a, result) } else { (result, a) };
                let (fell, should) =
                    (self.compare_wide(less, after, before), self.compare_wide(less, b, [ZERO; 2]));
                self.compute_scalar(Op::Xor, [fell, should])
            }
            Binary::Shl => {
                let restored = self.wrapping(if is_signed { Binary::AShr } else { Binary::LShr }, result, b);
                self.compare_wide(Predicate::Ne, restored, a)
            }
            _ => {
                let (x, y) =
                    if is_signed { (self.signed_as(a, a[1]), self.signed_as(b, b[1])) } else { (a, b) };
                let negative = self.compute_scalar(Op::Xor, [a[1], b[1]]);
                let negative = self.with(Op::UShr, negative, 31);
                let most = [Scalar::Constant(u32::MAX), Scalar::Constant(u32::MAX >> u32::from(is_signed))];
                let most = if is_signed { self.wrapping(Binary::Add, most, [negative, ZERO]) } else { most };
                // Dividing by zero gives all ones.
                let room = self.wrapping(Binary::UDiv, most, y);
                self.compare_wide(Predicate::UGt, x, room)
            }
        }
    }

    fn wrapping(&mut self, op: Binary, a: Pair, b: Pair) -> Pair {
        let mut each = |op| [0, 1].map(|word| self.compute_scalar(op, [a[word], b[word]]));
        match op {
            Binary::And => each(Op::And),
            Binary::Or => each(Op::Or),
            Binary::Xor => each(Op::Xor),
            Binary::Shl | Binary::LShr | Binary::AShr => self.shift(op, a, b[0]),
            Binary::Add => self.as_wholes(Op::Add, a, b),
            Binary::Sub => self.as_wholes(Op::Sub, a, b),
            Binary::Mul => self.as_wholes(Op::Mul, a, b),
            Binary::UDiv => self.as_wholes(Op::UDiv, a, b),
            Binary::URem => self.as_wholes(Op::URem, a, b),
            Binary::SDiv => self.as_wholes(Op::SDiv, a, b),
            Binary::SRem => self.as_wholes(Op::SRem, a, b),
            _ => unreachable!("`{op}` is for floats"),
        }
    }

    /// Arithmetic takes both words at once, so that the prover sees the source's sums.
    fn as_wholes(&mut self, op: Op, a: Pair, b: Pair) -> Pair {
        let [a, b] = [a, b].map(|pair| self.regroup(Bits32, Bits64, &pair));
        let result = self.operate(op, Bits64, &[&a, &b]);
        let words = self.regroup(Bits64, Bits32, &result);
        [words[0], words[1]]
    }

    /// Word by word, so that an unset word spoils only the bits that come from it.
    fn shift(&mut self, op: Binary, [low, high]: Pair, count: Scalar) -> Pair {
        let (bits, is_far) = (self.with(Op::And, count, 31), self.with(Op::And, count, 32));
        // Bits leave the first word and enter the second.
        let (first, second, [own, along, against]) = match op {
            Binary::Shl => (low, high, [Op::Shl, Op::Shl, Op::UShr]),
            Binary::LShr => (high, low, [Op::UShr, Op::UShr, Op::Shl]),
            _ => (high, low, [Op::SShr, Op::UShr, Op::Shl]),
        };
        let fill = if op == Binary::AShr { self.with(Op::SShr, high, 31) } else { ZERO };
        let (rest, moved) = (self.with(Op::Xor, bits, 31), self.with(against, first, 1));
        let parts = [self.compute_scalar(against, [moved, rest]), self.compute_scalar(along, [second, bits])];
        let (first, second) = (self.compute_scalar(own, [first, bits]), self.compute_scalar(Op::Or, parts));
        let [first, second] = self.choose_pair(is_far, [fill, first], [first, second]);
        if op == Binary::Shl { [first, second] } else { [second, first] }
    }

    fn choose_pair(&mut self, condition: Scalar, then: Pair, otherwise: Pair) -> Pair {
        [0, 1].map(|word| self.compute_scalar(Op::Select, [condition, then[word], otherwise[word]]))
    }

    /// `a`, negated where `sign` is negative.
    fn signed_as(&mut self, a: Pair, sign: Scalar) -> Pair {
        let (is_negative, negated) = (self.with(Op::SLt, sign, 0), self.wrapping(Binary::Sub, [ZERO; 2], a));
        self.choose_pair(is_negative, negated, a)
    }

    pub(super) fn compare_wide(&mut self, predicate: Predicate, a: Pair, b: Pair) -> Scalar {
        let unsigned = match predicate {
            Predicate::SLt => Predicate::ULt,
            Predicate::SLe => Predicate::ULe,
            Predicate::SGt => Predicate::UGt,
            Predicate::SGe => Predicate::UGe,
            other => other,
        };
        let (low, high) =
            (self.compare_integers(unsigned, [a[0], b[0]]), self.compare_integers(predicate, [a[1], b[1]]));
        let is_tied = self.compute_scalar(Op::Eq, [a[1], b[1]]);
        self.compute_scalar(Op::Select, [is_tied, low, high])
    }

    /// Past 2^32 this may round twice.
    pub(super) fn wide_to_float(&mut self, a: Pair, is_signed: bool) -> Scalar {
        let sign = if is_signed { self.with(Op::And, a[1], 1 << 31) } else { ZERO };
        let [low, high] = self.signed_as(a, sign).map(|word| self.compute_scalar(Op::UToF, [word]));
        let high = self.with(Op::FMul, high, WORD.to_bits());
        let magnitude = self.compute_scalar(Op::FAdd, [high, low]);
        self.compute_scalar(Op::Or, [magnitude, sign])
    }

    pub(super) fn float_to_wide(&mut self, a: Scalar) -> Pair {
        let magnitude = self.compute_scalar(Op::FAbs, [a]);
        let words = self.with(Op::FMul, magnitude, WORD.recip().to_bits());
        let words = self.compute_scalar(Op::Trunc, [words]);
        let whole = self.with(Op::FMul, words, (-WORD).to_bits());
        let rest = self.compute_scalar(Op::FAdd, [magnitude, whole]);
        let pair = [rest, words].map(|part| self.edged(Op::FToU, BROKEN, [part]));
        self.signed_as(pair, a)
    }
}
