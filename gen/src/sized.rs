//! Numbers of 16 and 64 bits, and of minimum precision.
//!
//! An integer of a fixed width may hold anything. One of minimum precision stays between zero and [`MOST_IN_MINIMUM`],
//! and a float keeps to the grid of `float`, so that no device loses a bit. The operands of an operator have one type,
//! unless the dialect says how widths meet.

use hlslsmith_hlsl::syntax::BinaryOp::{
    self, Add, BitAnd, BitOr, BitXor, Divide, Multiply, Remainder, ShiftLeft, ShiftRight, Subtract,
};
use hlslsmith_hlsl::syntax::{Expr, ExprKind, Literal, Step, TypeName, UnaryOp, Unit};
use hlslsmith_hlsl::walk::rewrite_exprs;
use hlslsmith_hlsl::{Dialect, Scalar};

use crate::boolean::COMPARISONS;
use crate::generator::Generator;
use crate::swarm::Swarm;
use crate::tree::{self, binary, call, number};
use crate::types::Ty;
use crate::{Feature, float};

/// A mask. The product of two such values fits in 16 bits with a sign.
pub(crate) const MOST_IN_MINIMUM: u32 = 127;

/// The types that a case uses.
pub(crate) fn drawn(swarm: &Swarm, dialect: Dialect) -> Vec<Scalar> {
    let feature = |scalar: Scalar| match scalar {
        Scalar::Double => Feature::Doubles,
        _ if scalar.is_minimum() => Feature::MinimumPrecision,
        _ if scalar.bytes() == 2 => Feature::ShortNumbers,
        _ => Feature::LongIntegers,
    };
    dialect.repertoire().widths.iter().copied().filter(|&scalar| swarm.has(feature(scalar))).collect()
}

/// Whether it is an integer of exactly 16 or 64 bits.
pub(crate) fn wraps(scalar: Scalar) -> bool {
    scalar.bytes() != 4 && !scalar.is_float()
}

/// Integers of 32 bits that tell any two values apart.
pub(crate) fn words(value: Expr, scalar: Scalar, width: u8) -> Vec<Expr> {
    let converted = |to, value| tree::construct(to, width, [value]);
    match scalar {
        _ if scalar.is_float() => vec![float::to_grid_steps(converted(Scalar::Float, value), width)],
        Scalar::Int64 | Scalar::Uint64 => {
            let high = binary(ShiftRight, value.clone(), number(scalar, 32));
            vec![converted(Scalar::Uint, value), converted(Scalar::Uint, high)]
        }
        _ => vec![converted(Scalar::Uint, value)],
    }
}

/// Gives the suffix `f` to the floats of which the dialect might make doubles, or might not.
pub(crate) fn fix_floats(unit: &mut Unit, dialect: Dialect) {
    let suffix = |expr: &mut Expr| {
        if let ExprKind::Literal(Literal::Float(value)) = expr.kind {
            expr.kind = ExprKind::Literal(Literal::Single(value as f32));
        }
    };
    rewrite_exprs(unit, |expr| match &mut expr.kind {
        ExprKind::Call(_, arguments) => arguments.iter_mut().for_each(|it| rewrite_exprs(it, suffix)),
        _ if !dialect.mixes_widths() => suffix(expr),
        _ => {}
    });
}

fn bits(scalar: Scalar) -> u32 {
    scalar.width().bits()
}

fn constant(scalar: Scalar, value: f32) -> Expr {
    tree::cast(TypeName::Scalar(scalar), tree::float(value))
}

fn clamped(value: Expr, scalar: Scalar, edge: u32) -> Expr {
    call("clamp", [value, constant(scalar, -(edge as f32)), constant(scalar, edge as f32)])
}

impl Generator<'_> {
    pub(crate) fn has_sized(&self, _: Ty) -> bool {
        !self.sized.is_empty()
    }

    /// One of the case's types, this often.
    pub(crate) fn sized_scalar(&mut self, percent: u32) -> Option<Scalar> {
        (!self.sized.is_empty() && self.choices.chance(percent)).then(|| self.choices.pick(&self.sized))
    }

    /// Mostly the type of some variable.
    fn sized_operand(&mut self, like: Ty) -> Ty {
        let held: Vec<Scalar> =
            self.sized.iter().copied().filter(|&it| self.can_read(Ty::Numeric(it, 1))).collect();
        let known = self.choices.among(held.into_iter()).filter(|_| self.choices.chance(75));
        like.with_scalar(known.unwrap_or_else(|| self.choices.pick(&self.sized)))
    }

    pub(crate) fn sized_literal(&mut self, scalar: Scalar) -> Expr {
        match scalar {
            _ if scalar.is_float() => constant(scalar, float::storable(&mut self.choices)),
            _ if scalar.is_minimum() => number(scalar, self.choices.below(MOST_IN_MINIMUM + 1)),
            Scalar::Int64 | Scalar::Uint64 if self.choices.chance(50) => {
                let [high, low] = [(); 2].map(|()| u64::from(self.integer_value(Scalar::Int)));
                let value = high << 32 | low;
                let literal = if scalar.is_signed() {
                    Literal::Int64(value & u64::MAX >> 1)
                } else {
                    Literal::Uint64(value)
                };
                ExprKind::Literal(literal).into()
            }
            _ => number(scalar, self.integer_value(scalar.kind().into())),
        }
    }

    /// An `int` or a `uint` that is worked out in another width.
    pub(crate) fn narrowed(&mut self, ty: Ty) -> Expr {
        let source = self.sized_operand(ty);
        let scalar = source.scalar();
        self.budget.operators = self.budget.operators.max(1);
        let value = match self.choices.below(4) {
            0 | 1 if scalar == Scalar::Double => self.long_fraction(source),
            0 | 1 if wraps(scalar) && bits(scalar) == 64 => {
                binary(ShiftRight, self.expression(source), number(scalar, self.choices.pick(&[32, 17, 45])))
            }
            2 if wraps(scalar)
                && !scalar.is_signed()
                && self.dialect.mixes_widths()
                && self.has(Feature::SizedBitIntrinsics) =>
            {
                call(
                    self.choices.pick(&["countbits", "firstbithigh", "firstbitlow"]),
                    [self.expression(source)],
                )
            }
            _ if scalar.is_float() => float::to_grid_steps(
                tree::cast(self.types.name(ty.with_scalar(Scalar::Float)), self.expression(source)),
                ty.width(),
            ),
            _ => self.expression(source),
        };
        tree::cast(self.types.name(ty), value)
    }

    /// A `double` below 2^31 with more digits than a `float` has.
    fn long_fraction(&mut self, ty: Ty) -> Expr {
        let [first, second] = [2, 3].map(|shift| {
            let words = binary(ShiftRight, self.expression(ty.with_scalar(Scalar::Uint)), tree::uint(shift));
            tree::cast(self.types.name(ty), words)
        });
        binary(Add, binary(Multiply, first, constant(Scalar::Double, 0.5)), second)
    }

    pub(crate) fn sized_comparison(&mut self, ty: Ty) -> Expr {
        let (op, operand) = (self.choices.pick(COMPARISONS), self.sized_operand(ty));
        binary(op, self.expression(operand), self.expression(operand))
    }

    pub(crate) fn sized_arithmetic(&mut self, ty: Ty) -> Expr {
        let scalar = ty.scalar();
        match self.choices.below(8) {
            7 => call(self.choices.pick(&["min", "max"]), [self.expression(ty), self.expression(ty)]),
            _ if scalar.is_float() => self.sized_float(ty),
            _ if scalar.is_minimum() => {
                let op = self.choices.pick(&[Add, Multiply, BitXor, BitOr]);
                let result = binary(op, self.expression(ty), self.expression(ty));
                binary(BitAnd, result, number(scalar, MOST_IN_MINIMUM))
            }
            _ => self.sized_integer(ty),
        }
    }

    fn sized_float(&mut self, ty: Ty) -> Expr {
        let (scalar, value) = (ty.scalar(), self.expression(ty));
        match self.choices.below(5) {
            0 | 1 => {
                let sum = binary(self.choices.pick(&[Add, Subtract]), value, self.expression(ty));
                clamped(sum, scalar, float::STORED_MAGNITUDE)
            }
            2 => binary(
                Multiply,
                clamped(value, scalar, 7),
                constant(scalar, self.choices.pick(&[2.0, -3.0, 4.0])),
            ),
            3 => tree::unary(UnaryOp::Negate, value),
            _ => call("abs", [value]),
        }
    }

    fn may_overflow(&self, scalar: Scalar) -> bool {
        wraps(scalar) && (self.rules.wraps_signed || !scalar.is_signed())
    }

    fn sized_integer(&mut self, ty: Ty) -> Expr {
        let (scalar, value) = (ty.scalar(), self.expression(ty));
        match self.choices.below(10) {
            0..4 => {
                let (op, other) = (self.choices.pick(&[Add, Multiply, Subtract]), self.expression(ty));
                if self.may_overflow(scalar) {
                    return binary(op, value, other);
                }
                let shift = if op == Multiply { bits(scalar) / 2 } else { 1 };
                let [left, right] = [value, other].map(|it| binary(ShiftRight, it, number(scalar, shift)));
                binary(op, left, right)
            }
            4 | 5 => {
                binary(self.choices.pick(&[ShiftLeft, ShiftRight]), value, self.bounded(ty, bits(scalar) - 1))
            }
            6 => {
                let has_remainder = !scalar.is_signed() || self.has_signed_remainder();
                let op = if has_remainder && self.choices.chance(50) { Remainder } else { Divide };
                binary(op, value, binary(Add, self.bounded(ty, 7), number(scalar, 2)))
            }
            7 if self.dialect.mixes_widths() => {
                // An unsigned operand makes the result unsigned, so it wraps.
                let op = self.choices.pick(&[Add, Multiply, BitXor]);
                let mixed = binary(op, value, self.expression(ty.with_scalar(Scalar::Uint)));
                tree::cast(self.types.name(ty), mixed)
            }
            8 => tree::unary(UnaryOp::Complement, value),
            _ => binary(self.choices.pick(&[BitXor, BitOr, BitAnd]), value, self.expression(ty)),
        }
    }

    pub(crate) fn can_update_sized(&self, ty: Ty) -> bool {
        matches!(ty, Ty::Numeric(scalar, _) if !scalar.is_plain() && !scalar.is_float()) && self.can_store(ty)
    }

    pub(crate) fn sized_update(&mut self, ty: Ty) -> Expr {
        let (slot, may_overflow) = (self.writable_holder(ty), self.may_overflow(ty.scalar()));
        let ops: &[BinaryOp] =
            if may_overflow { &[Add, Multiply, Subtract, BitXor] } else { &[BitXor, BitOr, BitAnd] };
        let (op, steps) = (self.choices.pick(ops), may_overflow && self.choices.chance(30));
        let step = self.choices.pick(&[Step::PostIncrement, Step::PreDecrement, Step::PostDecrement]);
        self.store_within(slot, ty, |generator, place| {
            if steps {
                ExprKind::Step(step, Box::new(place)).into()
            } else {
                tree::compound(op, place, generator.expression(ty))
            }
        })
    }
}
