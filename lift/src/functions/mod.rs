//! Instructions that several formats have and the IR has not, spelled out once.

mod angles;
pub(crate) mod bit_fields;
mod bytes;
mod halves;

use hlslsmith_ir::Op;

use crate::builder::{Builder, Scalar, Scalars};

fn word(bits: u32) -> [Scalar; 1] {
    [Scalar::Constant(bits)]
}

fn float(value: f32) -> [Scalar; 1] {
    word(value.to_bits())
}

impl Builder {
    /// `a`, through each operation in turn with a constant for its second operand.
    fn chain(&mut self, a: &[Scalar], steps: &[(Op, u32)]) -> Scalars {
        steps.iter().fold(a.into(), |a: Scalars, &(op, b)| self.compute(op, &[&a, &word(b)]))
    }

    /// `then` where `a` compares so with the constant, and else `otherwise`.
    fn choose(&mut self, (a, op, b): (&[Scalar], Op, u32), then: &[Scalar], otherwise: &[Scalar]) -> Scalars {
        let holds = self.compute(op, &[a, &word(b)]);
        self.compute(Op::Select, &[&holds, then, otherwise])
    }
}
