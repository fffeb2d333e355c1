//! The intrinsics that are not defined by others.

use hlslsmith_hlsl::syntax::BinaryOp;
use hlslsmith_hlsl::typed::{Expr, ExprKind, Intrinsic, Storage};
use hlslsmith_hlsl::{Scalar, Type};

use super::expression::scalar_of;
use super::operator::less_than;
use super::{Evaluator, Site, exact};
use hlslsmith_machine::ops::{Binary, Compare, Unary};
use hlslsmith_machine::{Arithmetic, Domain, Kind, Value, Width};

impl<D: Domain> Evaluator<'_, '_, '_, D> {
    pub(super) fn intrinsic(&mut self, site: Site<D>, intrinsic: Intrinsic, arguments: &[Expr], ty: &Type) {
        let start = self.context.stack.len();
        for argument in arguments {
            self.push(argument, site.mask);
        }
        let (scalar, width) = (scalar_of(&arguments[0]), arguments[0].ty.size());
        self.replace(start, ty.size(), |this, k| match intrinsic {
            Intrinsic::All => this.reduce(site, BinaryOp::And, scalar, start, width),
            Intrinsic::Any => this.reduce(site, BinaryOp::Or, scalar, start, width),
            Intrinsic::Dot => {
                for index in start..start + width {
                    let (a, b) = (this.at(index), this.at(index + width));
                    this.context.stack[index] = this.binary(site, BinaryOp::Multiply, scalar, &a, &b);
                }
                this.reduce(site, BinaryOp::Add, scalar, start, width)
            }
            Intrinsic::Min | Intrinsic::Max => {
                this.extreme(site, intrinsic, scalar, &this.at(start + k), &this.at(start + width + k))
            }
            Intrinsic::Within => {
                let (value, slack) = (this.at(start + k), this.at(start + width + k));
                let bits = this.domain.blur(scalar.format(), &value.bits, &slack.bits);
                this.result(site, bits, exact::always_rounds(this.domain, scalar), &[&value])
            }
            Intrinsic::Join => {
                let (low, high) = (this.at(start + k), this.at(start + width + k));
                Value { bits: this.domain.join(&low.bits, &high.bits), ..low.marked_as(this.domain, &high) }
            }
            Intrinsic::LowWord | Intrinsic::HighWord => {
                let whole = this.reinterpret(&arguments[0], Scalar::Uint64, this.at(start + k));
                let [low, high] = this.domain.halves(&whole.bits);
                Value { bits: if intrinsic == Intrinsic::LowWord { low } else { high }, ..whole }
            }
            Intrinsic::Reinterpret => this.reinterpret(&arguments[0], ty.component(k), this.at(start + k)),
            _ => {
                if intrinsic == Intrinsic::Round {
                    this.forbid_open_tie(site, scalar, arguments, &this.at(start + k));
                }
                if matches!(intrinsic, Intrinsic::Floor | Intrinsic::Trunc | Intrinsic::Frac) {
                    this.trace_step(site, scalar, &this.at(start + k).bits);
                }
                this.function_of_one(site, intrinsic, scalar, &this.at(start + k))
            }
        });
    }

    fn forbid_open_tie(&mut self, site: Site<D>, scalar: Scalar, operands: &[Expr], value: &Value<D>) {
        if !self.holds(self.context.rules.rounds_to_even, operands) {
            let mut at = self.domain.at(scalar.width());
            let fraction = at.fraction(&value.bits);
            let ties = at.against(Compare::Eq, &fraction, at.width.rounded(0.5));
            self.undefine(site, ties, "rounds a half that the compiler may fold");
        }
    }

    /// What is left of a float above a step may be noise, as in `frac(sin(x) * 43758.5)`, and a few runs would not show
    /// all that it can decide.
    pub(super) fn trace_step(&mut self, site: Site<D>, scalar: Scalar, a: &D::Word) {
        if self.domain.shakes() {
            let mut at = self.domain.at(scalar.width());
            let (floor, zero) = (at.unary(Unary::Floor, a), at.constant(0));
            let is_zero = at.compare(Compare::FEq, &floor, &zero);
            let step = self.domain.select(is_zero, &zero, &floor);
            self.domain.trace(site.mask, &step);
        }
    }

    /// Folds `width` components on the stack, from the left.
    fn reduce(
        &mut self,
        site: Site<D>,
        op: BinaryOp,
        scalar: Scalar,
        start: usize,
        width: usize,
    ) -> Value<D> {
        (start + 1..start + width)
            .fold(self.at(start), |sum, index| self.binary(site, op, scalar, &sum, &self.at(index)))
    }

    fn extreme(
        &mut self,
        site: Site<D>,
        which: Intrinsic,
        scalar: Scalar,
        a: &Value<D>,
        b: &Value<D>,
    ) -> Value<D> {
        let (x, y, domain) = (&a.bits, &b.bits, &mut self.domain.at(scalar.width()));
        let bits = match (which == Intrinsic::Min, scalar.is_float()) {
            (true, true) => domain.binary(Binary::FMin, x, y),
            (false, true) => domain.binary(Binary::FMax, x, y),
            (true, false) => domain.minimum(less_than(scalar), x, y),
            (false, false) => domain.maximum(less_than(scalar), x, y),
        };
        let doubtful = if scalar.is_float() { exact::either_unusual(domain, x, y) } else { D::NONE };
        self.note_clamp(site, which, scalar, x, &bits);
        self.result(site, bits, doubtful, &[a, b])
    }

    /// Looking at a float's bits shows the sign of a zero and the payload of a NaN, which compilers do not keep.
    fn reinterpret(&mut self, operand: &Expr, to: Scalar, mut value: Value<D>) -> Value<D> {
        if scalar_of(operand).is_float() && !to.is_float() && !self.has_known_bits(operand) {
            let mut at = self.domain.at(to.width());
            let doubtful = if at.domain.shakes() {
                // A product gives a zero either sign.
                let (magnitude, one) = (at.float_magnitude(&value.bits), at.width.rounded(1.0));
                let (is_zero, either) = (at.equals(&magnitude, 0), at.with(Binary::FMul, &value.bits, one));
                at.domain.assign(is_zero, &mut value.bits, &either);
                at.unusual(&value.bits)
            } else {
                exact::has_open_bits(&mut at, &value.bits)
            };
            value.inexact = self.domain.or(value.inexact, doubtful);
        }
        value
    }

    /// Whether a float comes straight from a literal, a uniform or an integer, with no arithmetic between.
    fn has_known_bits(&self, float: &Expr) -> bool {
        match &float.kind {
            ExprKind::Literal(_) => true,
            ExprKind::Convert(operand) => !scalar_of(operand).is_float(),
            ExprKind::Variable(variable) => {
                matches!(self.context.program.variables[variable.0].storage, Storage::Uniform(_))
            }
            ExprKind::Member(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) => {
                self.has_known_bits(base)
            }
            _ => false,
        }
    }

    fn function_of_one(
        &mut self,
        site: Site<D>,
        intrinsic: Intrinsic,
        scalar: Scalar,
        value: &Value<D>,
    ) -> Value<D> {
        let (a, domain) = (&value.bits, &mut self.domain.at(scalar.width()));
        let (bits, doubtful) = match intrinsic {
            Intrinsic::Abs if scalar.is_float() => (domain.float_magnitude(a), D::NONE),
            Intrinsic::Abs if scalar.is_signed() => (domain.magnitude(a), D::NONE),
            Intrinsic::Abs => (a.clone(), D::NONE),
            Intrinsic::Inexact => (a.clone(), D::ALL),
            Intrinsic::Saturate => {
                let positive = domain.with_constant(Binary::FMax, a, 0);
                (domain.with(Binary::FMin, &positive, scalar.one()), domain.unusual(a))
            }
            Intrinsic::Floor => (domain.unary(Unary::Floor, a), domain.unusual(a)),
            Intrinsic::Ceil => (domain.unary(Unary::Ceil, a), domain.unusual(a)),
            Intrinsic::Trunc => (domain.unary(Unary::Trunc, a), domain.unusual(a)),
            Intrinsic::Round => (domain.unary(Unary::Round, a), domain.unusual(a)),
            Intrinsic::Frac => (domain.fraction(a), exact::off_grid(domain.domain, scalar, &[a])),
            Intrinsic::Sqrt => (domain.unary(Unary::Sqrt, a), exact::always_rounds(domain.domain, scalar)),
            Intrinsic::Exp2 => (domain.unary(Unary::Exp2, a), exact::always_rounds(domain.domain, scalar)),
            Intrinsic::Log2 => (domain.unary(Unary::Log2, a), exact::always_rounds(domain.domain, scalar)),
            Intrinsic::Sin => (domain.unary(Unary::Sin, a), exact::always_rounds(domain.domain, scalar)),
            Intrinsic::Cos => (domain.unary(Unary::Cos, a), exact::always_rounds(domain.domain, scalar)),
            Intrinsic::CountBits if scalar.is_minimum() => {
                (domain.unary(Unary::CountBits, a), domain.negative(a))
            }
            Intrinsic::CountBits => (domain.unary(Unary::CountBits, a), D::NONE),
            Intrinsic::ReverseBits => (domain.unary(Unary::ReverseBits, a), D::NONE),
            Intrinsic::FirstBitLow => (domain.unary(Unary::LowestBit, a), D::NONE),
            // Of an `int`, the highest bit that is unlike the sign.
            Intrinsic::FirstBitHigh if scalar.is_signed() => {
                let sign = domain.with_constant(Binary::SShr, a, scalar.width().bits() - 1);
                let unlike = domain.binary(Binary::Xor, a, &sign);
                (domain.unary(Unary::HighestBit, &unlike), D::NONE)
            }
            Intrinsic::FirstBitHigh => (domain.unary(Unary::HighestBit, a), D::NONE),
            Intrinsic::All
            | Intrinsic::Any
            | Intrinsic::Dot
            | Intrinsic::Min
            | Intrinsic::Max
            | Intrinsic::Within
            | Intrinsic::Join
            | Intrinsic::LowWord
            | Intrinsic::HighWord
            | Intrinsic::Reinterpret => {
                unreachable!("{intrinsic:?} is handled by the caller")
            }
        };
        let gives_word =
            matches!(intrinsic, Intrinsic::CountBits | Intrinsic::FirstBitLow | Intrinsic::FirstBitHigh);
        let is_resized = gives_word && scalar.width() != Width::Bits32;
        let bits =
            if is_resized { domain.convert(Kind::Int, Width::Bits32.of(Kind::Int), &bits) } else { bits };
        if intrinsic == Intrinsic::Saturate {
            self.note_clamp(site, intrinsic, scalar, a, &bits);
        }
        self.result(site, bits, doubtful, &[value])
    }

    /// A float that is always clamped hides all that led to it, as a branch does that is never taken.
    fn note_clamp(
        &mut self,
        site: Site<D>,
        which: Intrinsic,
        scalar: Scalar,
        first: &D::Word,
        result: &D::Word,
    ) {
        if scalar.is_float() && self.domain.keeps_trail() {
            let is_kept = self.domain.at(scalar.width()).compare(Compare::FEq, first, result);
            self.domain.part(self.landmark(site.span) ^ (which as usize) << 26, site.mask, is_kept);
        }
    }
}
