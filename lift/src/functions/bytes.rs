//! Four bytes in a word, the first in the lowest bits.

use hlslsmith_ir::Op;
use smallvec::smallvec;

use super::word;
use crate::builder::{Builder, Scalar, Scalars};

impl Builder {
    pub(crate) fn unpack_bytes(&mut self, packed: Scalar, is_signed: bool) -> Scalars {
        let raised = self.compute(Op::Shl, &[&[packed], &[24, 16, 8, 0].map(Scalar::Constant)]);
        self.chain(&raised, &[(if is_signed { Op::SShr } else { Op::UShr }, 24)])
    }

    /// The low bytes of four words.
    pub(crate) fn pack_bytes(&mut self, words: &[Scalar]) -> Scalar {
        let bytes = self.chain(words, &[(Op::And, 0xff)]);
        let placed = self.compute(Op::Shl, &[&bytes, &[0, 8, 16, 24].map(Scalar::Constant)]);
        self.fold(Op::Or, &placed)
    }

    /// Four signed words, each clamped to a byte's range that starts at `least`.
    pub(crate) fn pack_clamped(&mut self, words: &[Scalar], least: i32) -> Scalar {
        let clamped = self
            .chain(words, &[(Op::SMax, least.cast_unsigned()), (Op::SMin, (least + 255).cast_unsigned())]);
        self.pack_bytes(&clamped)
    }

    /// Each operand comes with whether its bytes are signed.
    pub(crate) fn dot_of_bytes(&mut self, operands: [(Scalar, bool); 2]) -> Scalars {
        let [a, b] = operands.map(|(packed, is_signed)| self.unpack_bytes(packed, is_signed));
        let products = self.compute(Op::Mul, &[&a, &b]);
        smallvec![self.fold(Op::Add, &products)]
    }

    /// `msad`: adds up how far the bytes are apart, where the pattern's is not zero.
    pub(crate) fn masked_differences(&mut self, [pattern, source, start]: [Scalar; 3]) -> Scalar {
        let [a, b] = [pattern, source].map(|packed| self.unpack_bytes(packed, false));
        let [high, low] = [Op::UMax, Op::UMin].map(|op| self.compute(op, &[&a, &b]));
        let apart = self.compute(Op::Sub, &[&high, &low]);
        let counted = self.compute(Op::Select, &[&a, &apart, &word(0)]);
        let sum = self.fold(Op::Add, &counted);
        self.compute_scalar(Op::Add, [start, sum])
    }
}
