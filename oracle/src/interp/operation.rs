//! Each operation of the IR in terms of the domain's, and the lanes where its result is unset.

use hlslsmith_ir::{Edges, Op, Operand};
use hlslsmith_reference::ops::{Binary, Compare, Unary};
use hlslsmith_reference::{Arithmetic, Domain, Value};

use super::edges::critical;
use super::{Interpreter, NOT_VULKAN};

impl<D: Domain> Interpreter<'_, '_, D> {
    #[inline(always)]
    pub(super) fn compute(
        &mut self,
        op: Op,
        edges: Edges,
        args: &[Operand; 3],
        slot: usize,
        mask: D::Mask,
    ) -> Value<D> {
        let a = self.operand(&args[0], slot);
        if op == Op::Copy {
            return a;
        }
        let b =
            if op.arity() == 1 { Value::new(self.domain.constant(0)) } else { self.operand(&args[1], slot) };
        let mut result;
        if op == Op::Select {
            let holds = self.domain.nonzero(&a.bits);
            result = self.operand(&args[2], slot);
            result.assign(self.domain, holds, &b);
            if a.unset != D::NONE {
                let undecided = if args[1] == args[2] { a.poison } else { a.unset };
                result.unset = self.domain.or(result.unset, undecided);
                result.poison = self.domain.or(result.poison, a.poison);
            }
        } else {
            result = Value::new(apply(self.domain, op, &a.bits, &b.bits));
            if a.unset != D::NONE || b.unset != D::NONE {
                self.spread_unset(op, [&a, &b], &mut result, mask);
            }
        }
        if edges != Edges::TOTAL {
            self.meet_edges(op, edges, [&a, &b], &mut result, mask);
        }
        result
    }

    #[inline(never)]
    fn spread_unset(&mut self, op: Op, [a, b]: [&Value<D>; 2], result: &mut Value<D>, mask: D::Mask) {
        let (unset, absorbed) = (self.domain.or(a.unset, b.unset), absorbed(self.domain, op, [a, b]));
        result.poison = self.domain.or(a.poison, b.poison);
        let absorbed = self.domain.without(absorbed, result.poison);
        result.unset = self.domain.without(unset, absorbed);
        if !self.context.module.starts_as_poison {
            // As SPIR-V, this code would have poison for an unset variable, and edges where it now has none.
            let rescued = self.domain.and(unset, absorbed);
            let open = self.domain.or(rescued, critical(op, a, b));
            self.flag(NOT_VULKAN, open, mask);
        }
    }
}

/// The lanes where one operand is set and decides the result alone.
fn absorbed<D: Domain>(domain: &mut D, op: Op, operands: [&Value<D>; 2]) -> D::Mask {
    let absorbing = match op {
        Op::And | Op::Mul => 0,
        Op::Or => u32::MAX,
        _ => return D::NONE,
    };
    let [a, b] = operands.map(|operand| {
        let equal = domain.equals(&operand.bits, absorbing);
        domain.without(equal, operand.unset)
    });
    domain.or(a, b)
}

#[inline]
fn apply<D: Domain>(domain: &mut D, op: Op, a: &D::Word, b: &D::Word) -> D::Word {
    let mut test = |compare: Compare, a: &D::Word, b: &D::Word, wanted: bool| {
        let holds = domain.compare(compare, a, b);
        let lanes = if wanted { holds } else { domain.not(holds) };
        domain.word_of(lanes, u32::MAX)
    };
    match op {
        Op::Copy | Op::Select => unreachable!("{op:?} is handled by the caller"),
        Op::Eq => test(Compare::Eq, a, b, true),
        Op::Ne => test(Compare::Eq, a, b, false),
        Op::ULt => test(Compare::ULt, a, b, true),
        Op::UGe => test(Compare::ULt, a, b, false),
        Op::SLt => test(Compare::SLt, a, b, true),
        Op::SGe => test(Compare::SLt, a, b, false),
        Op::FEq => test(Compare::FEq, a, b, true),
        Op::FNe => test(Compare::FEq, a, b, false),
        Op::FLt => test(Compare::FLt, a, b, true),
        Op::FGe => test(Compare::FLe, b, a, true),
        Op::Not => domain.unary(Unary::Not, a),
        Op::Neg => domain.unary(Unary::Neg, a),
        Op::And => domain.binary(Binary::And, a, b),
        Op::Or => domain.binary(Binary::Or, a, b),
        Op::Xor => domain.binary(Binary::Xor, a, b),
        Op::Shl => domain.binary(Binary::Shl, a, b),
        Op::UShr => domain.binary(Binary::UShr, a, b),
        Op::SShr => domain.binary(Binary::SShr, a, b),
        Op::Add => domain.binary(Binary::Add, a, b),
        Op::Sub => domain.binary(Binary::Sub, a, b),
        Op::Mul => domain.binary(Binary::Mul, a, b),
        Op::UMulHigh => domain.binary(Binary::UMulHigh, a, b),
        Op::SMulHigh => domain.binary(Binary::SMulHigh, a, b),
        Op::UDiv => domain.binary(Binary::UDiv, a, b),
        Op::URem => domain.binary(Binary::URem, a, b),
        Op::SDiv => domain.signed_divide(a, b),
        Op::SRem => domain.signed_remainder(a, b),
        Op::SMod => domain.signed_modulo(a, b),
        Op::UMin => domain.minimum(Compare::ULt, a, b),
        Op::UMax => domain.maximum(Compare::ULt, a, b),
        Op::SMin => domain.minimum(Compare::SLt, a, b),
        Op::SMax => domain.maximum(Compare::SLt, a, b),
        Op::CountBits => domain.unary(Unary::CountBits, a),
        Op::ReverseBits => domain.unary(Unary::ReverseBits, a),
        Op::HighestBit => domain.unary(Unary::HighestBit, a),
        Op::LowestBit => domain.unary(Unary::LowestBit, a),
        Op::SToF => domain.unary(Unary::SToF, a),
        Op::UToF => domain.unary(Unary::UToF, a),
        Op::FToS => domain.unary(Unary::FToS, a),
        Op::FToU => domain.unary(Unary::FToU, a),
        Op::FNeg => domain.float_negate(a),
        Op::FAbs => domain.float_magnitude(a),
        Op::FAdd => domain.binary(Binary::FAdd, a, b),
        Op::FMul => domain.binary(Binary::FMul, a, b),
        Op::FDiv => domain.binary(Binary::FDiv, a, b),
        Op::FMin => domain.binary(Binary::FMin, a, b),
        Op::FMax => domain.binary(Binary::FMax, a, b),
        Op::Floor => domain.unary(Unary::Floor, a),
        Op::Ceil => domain.unary(Unary::Ceil, a),
        Op::Trunc => domain.unary(Unary::Trunc, a),
        Op::Round => domain.unary(Unary::Round, a),
        Op::Frac => domain.fraction(a),
        Op::Sqrt => domain.unary(Unary::Sqrt, a),
        Op::Exp2 => domain.unary(Unary::Exp2, a),
        Op::Log2 => domain.unary(Unary::Log2, a),
        Op::Sin => domain.unary(Unary::Sin, a),
        Op::Cos => domain.unary(Unary::Cos, a),
    }
}
