//! Direct3D's bit fields.

use hlslsmith_ir::Op;

use crate::builder::{Builder, Scalar, Scalars};

pub(crate) const LOW_FIVE_BITS: &[Scalar] = &[Scalar::Constant(31)];

fn low_bits(code: &mut Builder, width: &[Scalar]) -> Scalars {
    let high_bits = shift(code, Op::Shl, &[Scalar::Constant(u32::MAX)], width);
    code.compute(Op::Not, &[&high_bits])
}

/// Bit fields take counts modulo 32. Saying so keeps the shift defined when the IR goes on to Vulkan.
fn shift(code: &mut Builder, op: Op, value: &[Scalar], count: &[Scalar]) -> Scalars {
    let count = code.compute(Op::And, &[count, LOW_FIVE_BITS]);
    code.compute(op, &[value, &count])
}

pub(crate) fn extract_unsigned(
    code: &mut Builder,
    width: &[Scalar],
    offset: &[Scalar],
    value: &[Scalar],
) -> Scalars {
    let (lowered, mask) = (shift(code, Op::UShr, value, offset), low_bits(code, width));
    code.compute(Op::And, &[&lowered, &mask])
}

pub(crate) fn extract_signed(
    code: &mut Builder,
    width: &[Scalar],
    offset: &[Scalar],
    value: &[Scalar],
) -> Scalars {
    let (lowered, spare) = (shift(code, Op::SShr, value, offset), code.compute(Op::Neg, &[width]));
    let raised = shift(code, Op::Shl, &lowered, &spare);
    let (field, has_bits) =
        (shift(code, Op::SShr, &raised, &spare), code.compute(Op::And, &[width, LOW_FIVE_BITS]));
    code.compute(Op::Select, &[&has_bits, &field, &[Scalar::Constant(0)]])
}

pub(crate) fn insert(
    code: &mut Builder,
    width: &[Scalar],
    offset: &[Scalar],
    field: &[Scalar],
    base: &[Scalar],
) -> Scalars {
    let low = low_bits(code, width);
    let (inside, field) = (shift(code, Op::Shl, &low, offset), shift(code, Op::Shl, field, offset));
    let outside = code.compute(Op::Not, &[&inside]);
    let (new, old) = (code.compute(Op::And, &[&field, &inside]), code.compute(Op::And, &[base, &outside]));
    code.compute(Op::Or, &[&new, &old])
}
