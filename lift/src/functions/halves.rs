//! Halves in the low bits of a word. Only 32-bit operations are used, so that any device can run the result.

use hlslsmith_ir::Op;
use smallvec::smallvec;

use super::word;
use crate::builder::{Builder, Scalar, Scalars};

const INFINITY: u32 = f32::INFINITY.to_bits();
const HALF_INFINITY: u32 = 0x7c00;
/// The difference between the biases of the two exponents, where a float has its own.
const REBIAS: u32 = 112 << 23;
const LEAST_NORMAL_HALF: u32 = 0x400;

impl Builder {
    pub(crate) fn half_to_float(&mut self, half: &[Scalar]) -> Scalars {
        let (size, sign) =
            (self.chain(half, &[(Op::And, 0x7fff)]), self.chain(half, &[(Op::And, 0x8000), (Op::Shl, 16)]));
        let normal = self.chain(&size, &[(Op::Shl, 13), (Op::Add, REBIAS)]);
        let (endless, steps) = (self.chain(&normal, &[(Op::Or, INFINITY)]), self.compute(Op::UToF, &[&size]));
        let denormal = self.chain(&steps, &[(Op::FMul, 2f32.powi(-24).to_bits())]);
        let finite = self.choose((&size, Op::ULt, LEAST_NORMAL_HALF), &denormal, &normal);
        let magnitude = self.choose((&size, Op::ULt, HALF_INFINITY), &finite, &endless);
        self.compute(Op::Or, &[&magnitude, &sign])
    }

    /// Rounds towards zero, as Direct3D demands and Vulkan allows.
    pub(crate) fn float_to_half(&mut self, float: &[Scalar]) -> Scalars {
        let (size, sign) = (
            self.chain(float, &[(Op::And, 0x7fff_ffff)]),
            self.chain(float, &[(Op::UShr, 16), (Op::And, 0x8000)]),
        );
        let least_normal = REBIAS + (LEAST_NORMAL_HALF << 13);
        let normal = self.chain(&size, &[(Op::Sub, REBIAS), (Op::UShr, 13), (Op::UMin, HALF_INFINITY - 1)]);
        let steps = self.chain(&size, &[(Op::UMin, least_normal), (Op::FMul, 2f32.powi(24).to_bits())]);
        let denormal = self.compute(Op::FToU, &[&steps]);
        let finite = self.choose((&size, Op::ULt, least_normal), &denormal, &normal);
        let endless = self.choose((&size, Op::Eq, INFINITY), &word(HALF_INFINITY), &word(0x7fff));
        let magnitude = self.choose((&size, Op::ULt, INFINITY), &finite, &endless);
        self.compute(Op::Or, &[&magnitude, &sign])
    }

    pub(crate) fn pack_halves(&mut self, pair: &[Scalar]) -> Scalars {
        let halves = self.float_to_half(pair);
        let high = self.chain(&halves[1..], &[(Op::Shl, 16)]);
        self.compute(Op::Or, &[&halves[..1], &high])
    }

    pub(crate) fn unpack_halves(&mut self, packed: &[Scalar]) -> Scalars {
        let halves: Scalars = smallvec![packed[0], self.chain(packed, &[(Op::UShr, 16)])[0]];
        self.half_to_float(&halves)
    }
}
