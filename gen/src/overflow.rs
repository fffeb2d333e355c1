//! Signed arithmetic for dialects that leave overflow undefined.
//!
//! An operand's range is read off its syntax. Where a result might not fit, the operands are narrowed first, so the
//! operation stays signed and the compiler may still assume that it does not wrap. Now and then it is done in `uint`s.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::BinaryOp::{self, Add, BitAnd, Multiply, Remainder, ShiftRight, Subtract};
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Literal, Step, UnaryOp};

use crate::Feature;
use crate::generator::Generator;
use crate::scope::members;
use crate::tree::{self, binary, int};
use crate::types::Ty;

/// The greatest magnitude of an `int` of either sign.
const MOST: i64 = i32::MAX as i64;
/// That of a factor, so that four products and one more value can be added up.
const FACTOR: i64 = 1 << 14;

impl Generator<'_> {
    fn must_fit(&self, ty: Ty) -> bool {
        ty.scalar() == Scalar::Int && !self.rules.wraps_signed
    }

    /// `left op right`, which has the type `ty`.
    pub(crate) fn operate(&mut self, op: BinaryOp, left: Expr, right: Expr, ty: Ty) -> Expr {
        if !self.must_fit(ty) || !matches!(op, Add | Subtract | Multiply) {
            return binary(op, left, right);
        }
        let (a, b) = (self.magnitude(&left), self.magnitude(&right));
        if result(op, a, b) > MOST && self.choices.chance(20) {
            let unsigned = tree::cast(self.types.name(ty.other_sign()), left);
            return tree::cast(self.types.name(ty), binary(op, unsigned, right));
        }
        // The smaller operand is left as it is, if that leaves room for the other.
        let even = if op == Multiply { MOST.isqrt() } else { MOST / 2 };
        let least = a.min(b).clamp(1, even);
        let most = if op == Multiply { MOST / least } else { MOST - least };
        let (a, b) = if a < b { (least, most) } else { (most, least) };
        binary(op, self.narrow(left, a), self.narrow(right, b))
    }

    /// `value op value`, with both sides alike.
    pub(crate) fn with_itself(&mut self, op: BinaryOp, value: Expr, ty: Ty) -> Expr {
        let value = match op {
            Add if self.must_fit(ty) => self.narrow(value, MOST / 2),
            Multiply => self.factor(value, ty),
            _ => value,
        };
        binary(op, value.clone(), value)
    }

    pub(crate) fn apply(&mut self, op: UnaryOp, value: Expr, ty: Ty) -> Expr {
        let negates = op == UnaryOp::Negate && self.must_fit(ty);
        tree::unary(op, if negates { self.narrow(value, MOST) } else { value })
    }

    /// An argument of an intrinsic that adds up products.
    pub(crate) fn factor(&mut self, value: Expr, ty: Ty) -> Expr {
        if self.must_fit(ty) { self.narrow(value, FACTOR) } else { value }
    }

    /// `place op= value`, which computes in `ty`.
    pub(crate) fn update(&mut self, op: BinaryOp, place: Expr, value: Expr, ty: Ty) -> Expr {
        if !self.must_fit(ty) || !matches!(op, Add | Subtract | Multiply) {
            return tree::compound(op, place, value);
        }
        if !self.can_narrow_in_place(&place) || tree::may_store(&value) {
            return tree::compound(op, place, tree::cast(self.types.name(ty.other_sign()), value));
        }
        let most = if op == Multiply { MOST.isqrt() } else { MOST / 2 };
        let update = tree::compound(op, place.clone(), self.narrow(value, most));
        tree::comma(self.narrow_in_place(place, most), update)
    }

    /// `++` or `--` on a place that may hold anything.
    pub(crate) fn nudge(&mut self, step: Step, place: Expr, ty: Ty) -> Expr {
        let stepped = |place| ExprKind::Step(step, Box::new(place)).into();
        if !self.must_fit(ty) {
            stepped(place)
        } else if self.can_narrow_in_place(&place) {
            tree::comma(self.narrow_in_place(place.clone(), MOST - 1), stepped(place))
        } else {
            tree::compound(step.operator(), place, tree::uint(1))
        }
    }

    /// The place is named twice, so it must be the same each time.
    fn can_narrow_in_place(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::Name(_) => self.has(Feature::Comma),
            ExprKind::Member(base, _) => self.can_narrow_in_place(base),
            ExprKind::Index(base, index) => {
                matches!(index.kind, ExprKind::Literal(_)) && self.can_narrow_in_place(base)
            }
            _ => false,
        }
    }

    fn narrow_in_place(&mut self, place: Expr, most: i64) -> Expr {
        let (op, constant) = self.narrowing(most);
        tree::compound(op, place, constant)
    }

    /// An `int` whose magnitude is at most `most`.
    fn narrow(&mut self, value: Expr, most: i64) -> Expr {
        if self.magnitude(&value) <= most {
            return value;
        }
        let (op, constant) = self.narrowing(most);
        binary(op, value, constant)
    }

    /// An operator and its right side. A remainder hangs on every bit of the value, so it hides the fewest mistakes.
    fn narrowing(&mut self, most: i64) -> (BinaryOp, Expr) {
        let bits = most.ilog2();
        match self.choices.below(5) {
            0 | 1 if self.has(Feature::Shift) => (ShiftRight, int(31 - bits as i32)),
            0..4 if self.rules.signed_remainder => {
                (Remainder, int(self.choices.pick(&[1009, 32749, most]).min(most) as i32))
            }
            _ => (BitAnd, int((1 << bits) - 1)),
        }
    }

    /// A bound on the magnitude of each component of an expression of `int`s or `bool`s.
    fn magnitude(&self, expr: &Expr) -> i64 {
        const ANY: i64 = MOST + 1;
        let bound = match &expr.kind {
            ExprKind::Literal(Literal::Int { value, .. }) => (*value).into(),
            ExprKind::Name(name) => {
                let variables = members(self.scope.readable()).map(|slot| &self.scope.variables[slot]);
                let named = variables.filter(|variable| variable.name == name);
                named.map(|variable| variable.at_most.map_or(ANY, i64::from)).max().unwrap_or(ANY)
            }
            ExprKind::Unary(UnaryOp::Negate | UnaryOp::Plus, operand) => self.magnitude(operand),
            ExprKind::Construct(_, parts) if parts.iter().all(tree::is_bare) => {
                parts.iter().map(|part| self.magnitude(part)).max().unwrap_or(ANY)
            }
            ExprKind::Binary(op, left, right) => match (op, &right.kind) {
                (Add | Subtract | Multiply, _) => result(*op, self.magnitude(left), self.magnitude(right)),
                (BitAnd | Remainder, ExprKind::Literal(Literal::Int { .. })) => self.magnitude(right),
                (ShiftRight, &ExprKind::Literal(Literal::Int { value: count @ ..32, .. })) => ANY >> count,
                _ => ANY,
            },
            _ => ANY,
        };
        bound.min(ANY)
    }
}

/// A bound on the magnitude of a result, from those of its operands.
fn result(op: BinaryOp, a: i64, b: i64) -> i64 {
    if op == Multiply { a * b } else { a + b }
}
