//! Each operation of the IR in terms of the domain's, and the lanes where its result is unset.

use hlslsmith_ir::{Dest, Edges, Op, Operand, Widths};
use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Arithmetic, Domain, Kind, Value, Width};

use super::edges::critical;
use super::{Interpreter, NOT_VULKAN};

impl<D: Domain> Interpreter<'_, '_, D> {
    /// Each kind of result is put by itself. Where they met, it would go through memory, and wait for its own stores.
    #[inline(always)]
    pub(super) fn compute(
        &mut self,
        op: Op,
        dest: Dest,
        widths: Widths,
        edges: Edges,
        args: &[Operand; 3],
        mask: D::Mask,
    ) {
        if op == Op::Copy {
            return self.write(
                dest,
                mask,
                #[inline(always)]
                |this, slot| this.operand(&args[0], slot),
            );
        }
        let is_plain = op != Op::Select && widths == Widths::WORD;
        self.each_component(
            dest,
            mask,
            #[inline(always)]
            |this, slot, target| {
                if is_plain
                    && (edges == Edges::TOTAL || is_clear(op, edges, &args[1], slot))
                    && let Some(bits) = this.compute_plainly(op, args, slot)
                {
                    return this.put(target, mask, Value::new(bits));
                }
                let value = this.compute_with_marks(op, widths, edges, args, slot, mask);
                this.put(target, mask, value);
            },
        );
    }

    /// Most operations have nothing to mark, and can read their operands where they lie.
    #[inline(always)]
    fn compute_plainly(&mut self, op: Op, args: &[Operand; 3], slot: usize) -> Option<D::Word> {
        let (cells, homes, domain) = (&self.state.cells, &self.context.registers, &mut *self.domain);
        let (first, second);
        macro_rules! bits {
            ($operand:expr, $constant:ident) => {
                match $operand {
                    Operand::Register(register, swizzle) => {
                        let value = &cells[homes[register.0 as usize] + usize::from(swizzle.0[slot])];
                        (value.unset == D::NONE).then_some(&value.bits)?
                    }
                    Operand::Constant(words) => {
                        $constant = domain.constant(words[slot]);
                        &$constant
                    }
                    Operand::Unset => return None,
                }
            };
        }
        let a = bits!(&args[0], first);
        let b = if op.arity() == 1 { a } else { bits!(&args[1], second) };
        Some(apply(domain, op, Widths::WORD, a, b))
    }

    #[inline(never)]
    pub(super) fn compute_with_marks(
        &mut self,
        op: Op,
        widths: Widths,
        edges: Edges,
        args: &[Operand; 3],
        slot: usize,
        mask: D::Mask,
    ) -> Value<D> {
        let a = self.operand(&args[0], slot);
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
            result = Value::new(apply(self.domain, op, widths, &a.bits, &b.bits));
            if a.unset != D::NONE || b.unset != D::NONE {
                self.spread_unset(op, widths.from, [&a, &b], &mut result, mask);
            }
        }
        if edges != Edges::TOTAL {
            self.meet_edges(op, widths, edges, [&a, &b], &mut result, mask);
        }
        result
    }

    #[inline(never)]
    fn spread_unset(
        &mut self,
        op: Op,
        width: Width,
        [a, b]: [&Value<D>; 2],
        result: &mut Value<D>,
        mask: D::Mask,
    ) {
        let (unset, absorbed) = (self.domain.or(a.unset, b.unset), absorbed(self.domain, op, width, [a, b]));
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

/// Whether a constant keeps an instruction of 32 bits from its only edge.
#[inline(always)]
fn is_clear(op: Op, edges: Edges, second: &Operand, slot: usize) -> bool {
    let Operand::Constant(words) = second else { return false };
    edges == Edges::at_operands(edges.operands)
        && match op {
            Op::Shl | Op::UShr | Op::SShr => words[slot] < 32,
            Op::UDiv | Op::URem => words[slot] != 0,
            _ => false,
        }
}

/// The lanes where one operand is set and decides the result alone.
fn absorbed<D: Domain>(domain: &mut D, op: Op, width: Width, operands: [&Value<D>; 2]) -> D::Mask {
    let absorbing = match op {
        Op::And | Op::Mul => 0,
        Op::Or => u64::MAX,
        _ => return D::NONE,
    };
    let [a, b] = operands.map(|operand| {
        let equal = domain.at(width).against(Compare::Eq, &operand.bits, absorbing);
        domain.without(equal, operand.unset)
    });
    domain.or(a, b)
}

#[inline(always)]
fn apply<D: Domain>(
    domain: &mut D,
    op: Op,
    Widths { from, to }: Widths,
    a: &D::Word,
    b: &D::Word,
) -> D::Word {
    let mut at = domain.at(from);
    let mut test = |compare: Compare, a: &D::Word, b: &D::Word, wanted: bool| {
        let holds = at.compare(compare, a, b);
        let lanes = if wanted { holds } else { at.domain.not(holds) };
        at.word_of(lanes, u32::MAX)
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
        Op::Not => at.unary(Unary::Not, a),
        Op::Neg => at.unary(Unary::Neg, a),
        Op::And => at.binary(Binary::And, a, b),
        Op::Or => at.binary(Binary::Or, a, b),
        Op::Xor => at.binary(Binary::Xor, a, b),
        Op::Shl => at.binary(Binary::Shl, a, b),
        Op::UShr => at.binary(Binary::UShr, a, b),
        Op::SShr => at.binary(Binary::SShr, a, b),
        Op::Add => at.binary(Binary::Add, a, b),
        Op::Sub => at.binary(Binary::Sub, a, b),
        Op::Mul => at.binary(Binary::Mul, a, b),
        Op::UMulHigh => at.binary(Binary::UMulHigh, a, b),
        Op::SMulHigh => at.binary(Binary::SMulHigh, a, b),
        Op::UDiv => at.binary(Binary::UDiv, a, b),
        Op::URem => at.binary(Binary::URem, a, b),
        Op::SDiv => at.signed_divide(a, b),
        Op::SRem => at.signed_remainder(a, b),
        Op::SMod => at.signed_modulo(a, b),
        Op::UMin => at.minimum(Compare::ULt, a, b),
        Op::UMax => at.maximum(Compare::ULt, a, b),
        Op::SMin => at.minimum(Compare::SLt, a, b),
        Op::SMax => at.maximum(Compare::SLt, a, b),
        Op::CountBits => at.unary(Unary::CountBits, a),
        Op::ReverseBits => at.unary(Unary::ReverseBits, a),
        Op::HighestBit => at.unary(Unary::HighestBit, a),
        Op::LowestBit => at.unary(Unary::LowestBit, a),
        Op::SToF => at.convert(Kind::Int, to.of(Kind::Float), a),
        Op::UToF => at.convert(Kind::Uint, to.of(Kind::Float), a),
        Op::FToS => at.convert(Kind::Float, to.of(Kind::Int), a),
        Op::FToU => at.convert(Kind::Float, to.of(Kind::Uint), a),
        Op::UResize => at.convert(Kind::Uint, to.of(Kind::Uint), a),
        Op::SResize => at.convert(Kind::Int, to.of(Kind::Int), a),
        Op::FResize => at.convert(Kind::Float, to.of(Kind::Float), a),
        Op::Join => at.domain.join(a, b),
        Op::High => at.domain.halves(a)[1].clone(),
        Op::FNeg => at.float_negate(a),
        Op::FAbs => at.float_magnitude(a),
        Op::FAdd => at.binary(Binary::FAdd, a, b),
        Op::FMul => at.binary(Binary::FMul, a, b),
        Op::FDiv => at.binary(Binary::FDiv, a, b),
        Op::FMin => at.binary(Binary::FMin, a, b),
        Op::FMax => at.binary(Binary::FMax, a, b),
        Op::Floor => at.unary(Unary::Floor, a),
        Op::Ceil => at.unary(Unary::Ceil, a),
        Op::Trunc => at.unary(Unary::Trunc, a),
        Op::Round => at.unary(Unary::Round, a),
        Op::Frac => at.fraction(a),
        Op::Sqrt => at.unary(Unary::Sqrt, a),
        Op::Exp2 => at.unary(Unary::Exp2, a),
        Op::Log2 => at.unary(Unary::Log2, a),
        Op::Sin => at.unary(Unary::Sin, a),
        Op::Cos => at.unary(Unary::Cos, a),
    }
}
