//! What each operator makes of one component, and where the dialect leaves that undefined.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, UnaryOp};

use super::{Evaluator, Site, exact};
use crate::ops::{Binary, Compare, Unary};
use crate::{Arithmetic, Domain, Value};

/// The `<` of a type.
pub(super) fn less_than(scalar: Scalar) -> Compare {
    match scalar {
        Scalar::Int => Compare::SLt,
        Scalar::Bool | Scalar::Uint => Compare::ULt,
        Scalar::Half | Scalar::Float => Compare::FLt,
    }
}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn unary(&mut self, site: Site<D>, op: UnaryOp, scalar: Scalar, a: &Value<D>) -> Value<D> {
        self.require_set(site, a);
        let bits = match op {
            UnaryOp::Plus => a.bits.clone(),
            UnaryOp::Negate if scalar.is_float() => self.domain.float_negate(&a.bits),
            UnaryOp::Negate => self.domain.unary(Unary::Neg, &a.bits),
            UnaryOp::Complement => self.domain.unary(Unary::Not, &a.bits),
            UnaryOp::Not => {
                let fails = self.domain.equals(&a.bits, 0);
                self.domain.word_of(fails, 1)
            }
        };
        Value { inexact: a.inexact, ..Value::new(bits) }
    }

    #[inline(always)]
    pub(super) fn binary(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        scalar: Scalar,
        a: &Value<D>,
        b: &Value<D>,
    ) -> Value<D> {
        let (x, y) = (&a.bits, &b.bits);
        let (bits, doubtful) = match self.comparison(op, scalar, x, y) {
            Some(holds) => {
                let doubtful =
                    if scalar.is_float() { exact::either_unusual(self.domain, x, y) } else { D::NONE };
                (self.domain.word_of(holds, 1), doubtful)
            }
            None if scalar.is_float() => self.float_arithmetic(op, x, y),
            None => {
                if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
                    self.risk(site, b);
                }
                (self.integer_arithmetic(site, op, scalar == Scalar::Int, x, y), D::NONE)
            }
        };
        self.result(site, bits, doubtful, &[a, b])
    }

    /// A value computed from `operands`, and inexact in the `doubtful` lanes besides those where they are.
    #[inline]
    pub(super) fn result(
        &mut self,
        site: Site<D>,
        bits: D::Word,
        doubtful: D::Mask,
        operands: &[&Value<D>],
    ) -> Value<D> {
        let mut inexact = doubtful;
        for operand in operands {
            self.require_set(site, operand);
            inexact = self.domain.or(inexact, operand.inexact);
        }
        Value { inexact, ..Value::new(bits) }
    }

    #[inline(always)]
    fn comparison(&mut self, op: BinaryOp, scalar: Scalar, a: &D::Word, b: &D::Word) -> Option<D::Mask> {
        let (less, is_float) = (less_than(scalar), scalar.is_float());
        let equal = if is_float { Compare::FEq } else { Compare::Eq };
        let (compare, a, b, negated) = match op {
            BinaryOp::Equal => (equal, a, b, false),
            BinaryOp::NotEqual => (equal, a, b, true),
            BinaryOp::Less => (less, a, b, false),
            BinaryOp::Greater => (less, b, a, false),
            BinaryOp::LessEqual if is_float => (Compare::FLe, a, b, false),
            BinaryOp::GreaterEqual if is_float => (Compare::FLe, b, a, false),
            BinaryOp::LessEqual => (less, b, a, true),
            BinaryOp::GreaterEqual => (less, a, b, true),
            _ => return None,
        };
        let holds = self.domain.compare(compare, a, b);
        Some(if negated { self.domain.not(holds) } else { holds })
    }

    #[inline(never)]
    fn float_arithmetic(&mut self, op: BinaryOp, a: &D::Word, b: &D::Word) -> (D::Word, D::Mask) {
        let domain = &mut *self.domain;
        let bits = match op {
            BinaryOp::Add => domain.binary(Binary::FAdd, a, b),
            BinaryOp::Subtract => domain.float_subtract(a, b),
            BinaryOp::Multiply => domain.binary(Binary::FMul, a, b),
            BinaryOp::Divide => domain.binary(Binary::FDiv, a, b),
            BinaryOp::Remainder => {
                let quotient = domain.binary(Binary::FDiv, a, b);
                let times = domain.unary(Unary::Trunc, &quotient);
                let whole = domain.binary(Binary::FMul, &times, b);
                let rounds = exact::quotient_rounds(domain, a, b, &quotient);
                let has_sign = self.context.rules.signed_remainder;
                let negative = if has_sign { D::NONE } else { domain.either_negative(a, b) };
                return (domain.float_subtract(a, &whole), domain.or(rounds, negative));
            }
            _ => unreachable!("the checker allows no {op:?} on floats"),
        };
        let doubtful = match op {
            BinaryOp::Multiply => exact::product_rounds(domain, a, b, &bits),
            BinaryOp::Divide => exact::quotient_rounds(domain, a, b, &bits),
            _ => exact::off_grid(domain, &[a, b, &bits]),
        };
        (bits, doubtful)
    }

    #[inline(always)]
    fn integer_arithmetic(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        signed: bool,
        a: &D::Word,
        b: &D::Word,
    ) -> D::Word {
        self.check_operands(site, op, signed, a, b);
        let primitive = match op {
            BinaryOp::Add => Binary::Add,
            BinaryOp::Subtract => Binary::Sub,
            BinaryOp::Multiply => Binary::Mul,
            BinaryOp::Divide if signed => return self.domain.signed_divide(a, b),
            BinaryOp::Divide => Binary::UDiv,
            BinaryOp::Remainder if signed => return self.domain.signed_remainder(a, b),
            BinaryOp::Remainder => Binary::URem,
            BinaryOp::ShiftLeft => Binary::Shl,
            BinaryOp::ShiftRight if signed => Binary::SShr,
            BinaryOp::ShiftRight => Binary::UShr,
            BinaryOp::BitAnd | BinaryOp::And => Binary::And,
            BinaryOp::BitOr | BinaryOp::Or => Binary::Or,
            BinaryOp::BitXor => Binary::Xor,
            _ => unreachable!("{op:?} is a comparison"),
        };
        self.domain.binary(primitive, a, b)
    }

    #[inline(always)]
    fn check_operands(&mut self, site: Site<D>, op: BinaryOp, signed: bool, a: &D::Word, b: &D::Word) {
        let rules = self.context.rules;
        if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) && !rules.masks_shifts {
            let too_far = self.domain.at_least(b, 32);
            self.undefine(site, too_far, "shifts by 32 or more");
        }
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && !rules.total_division {
            let traps = self.domain.division_traps(signed, a, b);
            self.undefine(site, traps, "divides by zero, or INT_MIN by -1");
        }
        if op == BinaryOp::Remainder && signed && !rules.signed_remainder {
            let negative = self.domain.either_negative(a, b);
            self.undefine(site, negative, "takes a remainder with a negative operand");
        }
    }
}
