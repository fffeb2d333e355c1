//! What each operator makes of one component, and where the dialect leaves that undefined.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, UnaryOp};
use hlslsmith_hlsl::typed::{Expr, ExprKind};

use super::{Evaluator, Site, exact};
use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Arithmetic, Domain, Kind, Value, Width};

const OVERFLOW: &str = "overflows an int";

/// The `<` of a type.
pub(super) fn less_than(scalar: Scalar) -> Compare {
    match scalar.kind() {
        Kind::Int => Compare::SLt,
        Kind::Uint => Compare::ULt,
        Kind::Float => Compare::FLt,
    }
}

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn unary(&mut self, site: Site<D>, op: UnaryOp, scalar: Scalar, a: &Value<D>) -> Value<D> {
        self.require_set(site, a);
        let mut at = self.domain.at(scalar.width());
        let bits = match op {
            UnaryOp::Plus => a.bits.clone(),
            UnaryOp::Negate if scalar.is_float() => at.float_negate(&a.bits),
            UnaryOp::Negate => at.unary(Unary::Neg, &a.bits),
            UnaryOp::Complement => at.unary(Unary::Not, &a.bits),
            UnaryOp::Not => {
                let fails = self.domain.equals(&a.bits, 0);
                self.domain.word_of(fails, 1)
            }
        };
        self.bounded(scalar, Value { inexact: a.inexact, ..Value::new(bits) })
    }

    /// On integers of 32 bits that have no marks, as most have.
    #[inline(always)]
    pub(super) fn on_integers(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        scalar: Scalar,
        a: &D::Word,
        b: &D::Word,
    ) -> D::Word {
        match self.comparison(op, scalar, Width::Bits32, a, b) {
            Some(holds) => self.domain.word_of(holds, 1),
            None => self.integer_arithmetic(site, op, scalar.is_signed(), Width::Bits32, a, b),
        }
    }

    #[inline(never)]
    pub(super) fn binary(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        scalar: Scalar,
        a: &Value<D>,
        b: &Value<D>,
    ) -> Value<D> {
        let mut result = self.binary_at(site, op, scalar, scalar.width(), [a, b]);
        if scalar.is_minimum() && op.is_shift() {
            let too_far = self.domain.at_least(&b.bits, exact::least_bits(scalar));
            result.inexact = self.domain.or(result.inexact, too_far);
        } else if scalar.is_minimum()
            && scalar.is_signed()
            && matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
        {
            self.risk(site, a);
        }
        if op.is_comparison() { result } else { self.bounded(scalar, result) }
    }

    #[inline(always)]
    fn binary_at(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        scalar: Scalar,
        width: Width,
        [a, b]: [&Value<D>; 2],
    ) -> Value<D> {
        let (x, y) = (&a.bits, &b.bits);
        let (bits, doubtful) = match self.comparison(op, scalar, width, x, y) {
            Some(holds) => {
                let doubtful = if scalar.is_float() {
                    self.trace_side(site, op, width, x, y);
                    exact::either_unusual(&mut self.domain.at(width), x, y)
                } else {
                    D::NONE
                };
                (self.domain.word_of(holds, 1), doubtful)
            }
            None if scalar.is_float() => self.float_arithmetic(site, op, scalar, x, y),
            None => {
                if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) {
                    self.risk(site, b);
                }
                (self.integer_arithmetic(site, op, scalar.is_signed(), width, x, y), D::NONE)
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
    fn comparison(
        &mut self,
        op: BinaryOp,
        scalar: Scalar,
        width: Width,
        a: &D::Word,
        b: &D::Word,
    ) -> Option<D::Mask> {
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
        let holds = self.domain.at(width).compare(compare, a, b);
        Some(if negated { self.domain.not(holds) } else { holds })
    }

    /// Two floats that rounding can put in either order may also be equal, which no run is likely to show.
    fn trace_side(&mut self, site: Site<D>, op: BinaryOp, width: Width, a: &D::Word, b: &D::Word) {
        if self.traces() && matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            let is_less = self.domain.at(width).compare(Compare::FLt, a, b);
            let side = self.domain.word_of(is_less, 1);
            self.domain.trace(site.mask, &side);
        }
    }

    #[inline(never)]
    fn float_arithmetic(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        scalar: Scalar,
        a: &D::Word,
        b: &D::Word,
    ) -> (D::Word, D::Mask) {
        let mut at = self.domain.at(scalar.width());
        let bits = match op {
            BinaryOp::Add => at.binary(Binary::FAdd, a, b),
            BinaryOp::Subtract => at.float_subtract(a, b),
            BinaryOp::Multiply => at.binary(Binary::FMul, a, b),
            BinaryOp::Divide => at.binary(Binary::FDiv, a, b),
            BinaryOp::Remainder => {
                let quotient = at.binary(Binary::FDiv, a, b);
                let times = at.unary(Unary::Trunc, &quotient);
                let whole = at.binary(Binary::FMul, &times, b);
                let rounds = exact::quotient_rounds(at.domain, scalar, [a, b, &quotient]);
                let has_sign = self.context.rules.signed_remainder;
                let negative = if has_sign { D::NONE } else { at.either_negative(a, b) };
                let result = (at.float_subtract(a, &whole), at.domain.or(rounds, negative));
                self.trace_step(site, scalar, &quotient);
                return result;
            }
            _ => unreachable!("the checker allows no {op:?} on floats"),
        };
        let doubtful = match op {
            BinaryOp::Multiply => exact::product_rounds(at.domain, scalar, [a, b, &bits]),
            BinaryOp::Divide => exact::quotient_rounds(at.domain, scalar, [a, b, &bits]),
            _ => exact::off_grid(at.domain, scalar, &[a, b, &bits]),
        };
        (bits, doubtful)
    }

    #[inline(always)]
    fn integer_arithmetic(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        signed: bool,
        width: Width,
        a: &D::Word,
        b: &D::Word,
    ) -> D::Word {
        self.check_operands(site, op, signed, width, a, b);
        let mut at = self.domain.at(width);
        let primitive = match op {
            BinaryOp::Add => Binary::Add,
            BinaryOp::Subtract => Binary::Sub,
            BinaryOp::Multiply => Binary::Mul,
            BinaryOp::Divide if signed => return at.signed_divide(a, b),
            BinaryOp::Divide => Binary::UDiv,
            BinaryOp::Remainder if signed => return at.signed_remainder(a, b),
            BinaryOp::Remainder => Binary::URem,
            BinaryOp::ShiftLeft => Binary::Shl,
            BinaryOp::ShiftRight if signed => Binary::SShr,
            BinaryOp::ShiftRight => Binary::UShr,
            BinaryOp::BitAnd | BinaryOp::And => Binary::And,
            BinaryOp::BitOr | BinaryOp::Or => Binary::Or,
            BinaryOp::BitXor => Binary::Xor,
            _ => unreachable!("{op:?} is a comparison"),
        };
        let result = at.binary(primitive, a, b);
        if signed && !self.context.rules.wraps_signed && primitive != Binary::Shl {
            let overflows = at.wraps_signed(primitive, a, b, &result);
            self.undefine(site, overflows, OVERFLOW);
        }
        result
    }

    /// For the operand of a minus sign. `-2147483648` is how the least `int` is written.
    pub(super) fn check_negation(&mut self, site: Site<D>, operand: &Expr, a: &Value<D>) {
        let is_literal = matches!(operand.kind, ExprKind::Literal(_));
        let scalar = operand.ty.component(0);
        if !self.context.rules.wraps_signed && scalar.is_signed() && !is_literal {
            let least = self.domain.at(scalar.width()).against(Compare::Eq, &a.bits, scalar.width().sign());
            self.undefine(site, least, OVERFLOW);
        }
    }

    #[inline(always)]
    fn check_operands(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        signed: bool,
        width: Width,
        a: &D::Word,
        b: &D::Word,
    ) {
        let rules = self.context.rules;
        if matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) && !rules.masks_shifts {
            let too_far = self.domain.at(width).at_least(b, width.bits());
            self.undefine(
                site,
                too_far,
                if width == Width::Bits32 { "shifts by 32 or more" } else { "shifts by its width or more" },
            );
        }
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && !rules.total_division {
            let traps = self.domain.at(width).division_traps(signed, a, b);
            self.undefine(site, traps, "divides by zero, or INT_MIN by -1");
        }
        if op == BinaryOp::Remainder && signed && !rules.signed_remainder {
            let negative = self.domain.at(width).either_negative(a, b);
            self.undefine(site, negative, "takes a remainder with a negative operand");
        }
    }
}
