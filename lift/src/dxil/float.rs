//! Floats, and the operations of DXIL that only compute.

use std::f32::consts::LOG2_E;

use hlslsmith_dxil::{Binary, Flags, Intrinsic, Predicate};
use hlslsmith_ir::{Edges, Fallout, Op, Widths};
use hlslsmith_machine::Width;

use super::integer::ZERO;
use crate::builder::{Builder, Scalar};
use crate::functions::bit_fields;

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
const ONE: Scalar = Scalar::Constant(1f32.to_bits());

/// `fast` lets a device take it that no operand is infinite or NaN. DXC sets it on all that is not `precise`, and
/// shaders that work count on the usual result, so that is among the choices.
fn fallout(flags: Flags) -> Fallout {
    if flags.fast { Fallout::Loose } else { Fallout::Defined }
}

impl Builder {
    /// `op` on floats of some width.
    fn on_floats(&mut self, op: Op, flags: Flags, width: Width, operands: &[Scalar]) -> Scalar {
        let edges = Edges::at_operands(fallout(flags));
        self.compute_at(op, Widths::of(width), edges, &operands.chunks(1).collect::<Vec<_>>())[0]
    }

    pub(super) fn float(&mut self, op: Binary, flags: Flags, width: Width, [a, b]: [Scalar; 2]) -> Scalar {
        let (plain, is_minus_zero) =
            (Flags::default(), matches!(a, Scalar::Constant(it) if u64::from(it) == width.sign()));
        match op {
            Binary::FAdd => self.on_floats(Op::FAdd, flags, width, &[a, b]),
            // This is how LLVM 3.7 writes a minus sign.
            Binary::FSub if is_minus_zero => self.on_floats(Op::FNeg, plain, width, &[b]),
            Binary::FSub => {
                let negated = self.on_floats(Op::FNeg, plain, width, &[b]);
                self.on_floats(Op::FAdd, flags, width, &[a, negated])
            }
            Binary::FMul => self.on_floats(Op::FMul, flags, width, &[a, b]),
            Binary::FDiv => self.on_floats(Op::FDiv, flags, width, &[a, b]),
            Binary::FRem => {
                let quotient = self.on_floats(Op::FDiv, flags, width, &[a, b]);
                let times = self.on_floats(Op::Trunc, plain, width, &[quotient]);
                let whole = self.on_floats(Op::FMul, plain, width, &[times, b]);
                self.float(Binary::FSub, flags, width, [a, whole])
            }
            _ => unreachable!("`{op}` is for integers"),
        }
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: Predicate,
        flags: Flags,
        width: Width,
        operands: [Scalar; 2],
    ) -> Scalar {
        ordering(self, predicate, operands, |this, op, operands| this.on_floats(op, flags, width, &operands))
    }

    /// An operation from words to a word, if `intrinsic` is one with that many operands.
    pub(super) fn formula(&mut self, intrinsic: Intrinsic, operands: &[Scalar]) -> Option<Scalar> {
        use Intrinsic::*;
        if let Some(op) = same_operation(intrinsic).filter(|op| op.arity() == operands.len()) {
            return Some(self.compute(op, &operands.chunks(1).collect::<Vec<_>>())[0]);
        }
        Some(match (intrinsic, operands) {
            (Saturate, &[a]) => {
                let positive = self.with(Op::FMax, a, 0);
                self.compute_scalar(Op::FMin, [positive, ONE])
            }
            (IsNaN | IsInf | IsFinite, &[a]) => {
                let (magnitude, infinity) = (self.with(Op::And, a, !SIGN), Scalar::Constant(INFINITY));
                match intrinsic {
                    IsNaN => self.compute_scalar(Op::ULt, [infinity, magnitude]),
                    IsInf => self.compute_scalar(Op::Eq, [magnitude, infinity]),
                    _ => self.compute_scalar(Op::ULt, [magnitude, infinity]),
                }
            }
            (Tan, &[a]) => {
                let parts = [Op::Sin, Op::Cos].map(|op| self.compute_scalar(op, [a]));
                self.compute_scalar(Op::FDiv, parts)
            }
            (IsNormal, &[a]) => {
                let magnitude = self.with(Op::And, a, !SIGN);
                let above_least = self.with(Op::Sub, magnitude, f32::MIN_POSITIVE.to_bits());
                self.with(Op::ULt, above_least, INFINITY - f32::MIN_POSITIVE.to_bits())
            }
            (Asin, [_]) => self.arcsine(operands)[0],
            (Acos, [_]) => self.arccosine(operands)[0],
            (Atan, [_]) => self.arctangent(operands)[0],
            (LegacyF16ToF32, [_]) => self.half_to_float(operands)[0],
            (LegacyF32ToF16, [_]) => self.float_to_half(operands)[0],
            (Msad, &[a, b, c]) => self.masked_differences([a, b, c]),
            (Dot4AddI8Packed | Dot4AddU8Packed, &[sum, a, b]) => {
                let product = self.dot_of_bytes([a, b].map(|packed| (packed, intrinsic == Dot4AddI8Packed)));
                self.compute_scalar(Op::Add, [sum, product[0]])
            }
            (Ubfe, &[width, offset, a]) => bit_fields::extract_unsigned(self, &[width], &[offset], &[a])[0],
            (Ibfe, &[width, offset, a]) => bit_fields::extract_signed(self, &[width], &[offset], &[a])[0],
            (Bfi, &[width, offset, field, base]) => {
                bit_fields::insert(self, &[width], &[offset], &[field], &[base])[0]
            }
            (Hsin | Hcos | Htan, &[a]) => self.hyperbolic(intrinsic, a),
            (Rsqrt, &[a]) => {
                let root = self.compute_scalar(Op::Sqrt, [a]);
                self.compute_scalar(Op::FDiv, [ONE, root])
            }
            (FirstbitHi, &[a]) => self.first_bit_from_top(a),
            (FirstbitSHi, &[a]) => {
                let sign = self.with(Op::SShr, a, 31);
                let unlike_sign = self.compute_scalar(Op::Xor, [a, sign]);
                self.first_bit_from_top(unlike_sign)
            }
            (FMad | IMad | UMad, &[a, b, c]) => {
                let (multiply, add) =
                    if intrinsic == FMad { (Op::FMul, Op::FAdd) } else { (Op::Mul, Op::Add) };
                let product = self.compute_scalar(multiply, [a, b]);
                self.compute_scalar(add, [product, c])
            }
            (Dot2, [_, _, _, _]) | (Dot3, [_, _, _, _, _, _]) | (Dot4, [_, _, _, _, _, _, _, _]) => {
                let (a, b) = operands.split_at(operands.len() / 2);
                let products = self.compute(Op::FMul, &[a, b]);
                self.fold(Op::FAdd, &products)
            }
            _ => return None,
        })
    }

    fn hyperbolic(&mut self, intrinsic: Intrinsic, a: Scalar) -> Scalar {
        let [rising, falling] = [LOG2_E, -LOG2_E].map(|scale| {
            let power = self.with(Op::FMul, a, scale.to_bits());
            self.compute_scalar(Op::Exp2, [power])
        });
        let sum = self.compute_scalar(Op::FAdd, [rising, falling]);
        let difference = self.float(Binary::FSub, Flags::default(), Width::Bits32, [rising, falling]);
        match intrinsic {
            Intrinsic::Hsin => self.with(Op::FMul, difference, 0.5f32.to_bits()),
            Intrinsic::Hcos => self.with(Op::FMul, sum, 0.5f32.to_bits()),
            _ => self.compute_scalar(Op::FDiv, [difference, sum]),
        }
    }
}

/// `predicate` in terms of the IR's comparisons, which `compare` writes at the right width.
fn ordering(
    builder: &mut Builder,
    predicate: Predicate,
    [a, b]: [Scalar; 2],
    compare: impl Fn(&mut Builder, Op, [Scalar; 2]) -> Scalar,
) -> Scalar {
    use Predicate::*;
    let mut test = |op, operands| compare(builder, op, operands);
    // Each unordered comparison is the opposite of an ordered one.
    let (op, parts) = match predicate {
        False => return ZERO,
        True => return Scalar::Constant(u32::MAX),
        UnorderedNe => return test(Op::FNe, [a, b]),
        OrderedEq => return test(Op::FEq, [a, b]),
        OrderedLt | UnorderedGe => (Op::Or, [test(Op::FLt, [a, b]), ZERO]),
        OrderedGt | UnorderedLe => (Op::Or, [test(Op::FLt, [b, a]), ZERO]),
        OrderedGe | UnorderedLt => (Op::Or, [test(Op::FGe, [a, b]), ZERO]),
        OrderedLe | UnorderedGt => (Op::Or, [test(Op::FGe, [b, a]), ZERO]),
        OrderedNe | UnorderedEq => (Op::Or, [test(Op::FLt, [a, b]), test(Op::FLt, [b, a])]),
        Ordered | Unordered => (Op::And, [test(Op::FEq, [a, a]), test(Op::FEq, [b, b])]),
        _ => unreachable!("`{predicate}` is for integers"),
    };
    let ordered = builder.compute_scalar(op, parts);
    let is_ordered = matches!(predicate, OrderedLt | OrderedGt | OrderedGe | OrderedLe | OrderedNe | Ordered);
    if is_ordered { ordered } else { builder.compute_scalar(Op::Not, [ordered]) }
}

fn same_operation(intrinsic: Intrinsic) -> Option<Op> {
    use Intrinsic::*;
    Some(match intrinsic {
        FAbs => Op::FAbs,
        Cos => Op::Cos,
        Sin => Op::Sin,
        Exp => Op::Exp2,
        Log => Op::Log2,
        Frc => Op::Frac,
        Sqrt => Op::Sqrt,
        RoundNearest => Op::Round,
        RoundDown => Op::Floor,
        RoundUp => Op::Ceil,
        RoundToZero => Op::Trunc,
        Bfrev => Op::ReverseBits,
        Countbits => Op::CountBits,
        FirstbitLo => Op::LowestBit,
        FMax => Op::FMax,
        FMin => Op::FMin,
        IMax => Op::SMax,
        IMin => Op::SMin,
        UMax => Op::UMax,
        UMin => Op::UMin,
        _ => return None,
    })
}
