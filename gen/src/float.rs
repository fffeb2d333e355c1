//! Floats on which nothing rounds, so that every compiler and device must agree.
//!
//! A float that is stored or passed on is a multiple of 1/4 no larger than [`STORED_MAGNITUDE`]. Within one
//! calculation the bounds are tracked, and stay within multiples of 1/256 below 2^15.

use hlslsmith_hlsl::Scalar;
use hlslsmith_hlsl::syntax::{BinaryOp, Expr, ExprKind, Step, Stmt, UnaryOp};

use crate::Feature;
use crate::choices::Choices;
use crate::generator::Generator;
use crate::place::Access;
use crate::tree::{self, binary, call, float};
use crate::types::Ty;

pub(crate) const STORED_MAGNITUDE: u32 = 31;

#[derive(Clone, Copy)]
struct Bounds {
    magnitude: u32,
    fraction_bits: u32,
}

const STORED: Bounds = Bounds { magnitude: STORED_MAGNITUDE, fraction_bits: 2 };

/// Leaves room for a sum of four products.
const FACTOR: Bounds = Bounds { magnitude: 64, fraction_bits: 3 };

/// Leaves room for a sum, or a division by four.
const TERM: Bounds = Bounds { magnitude: 16_000, fraction_bits: 6 };

/// A value that may be stored.
pub(crate) fn storable(choices: &mut Choices<'_>) -> f32 {
    let quarters = choices.pick(&[4, 2, 1]) * choices.below(12);
    quarters as f32 / 4.0 * if quarters > 0 && choices.chance(30) { -1.0 } else { 1.0 }
}

/// An `int` that tells any two stored values apart.
pub(crate) fn to_grid_steps(value: Expr, width: u8) -> Expr {
    tree::construct(Scalar::Int, width, [binary(BinaryOp::Multiply, value, float(4.0))])
}

impl Generator<'_> {
    pub(crate) fn float_arithmetic(&mut self, ty: Ty) -> Expr {
        let (value, bounds) = self.float_operation(ty);
        fit(value, bounds, STORED).0
    }

    /// A float that is exact, but perhaps not fit to be stored.
    pub(crate) fn exact_float(&mut self, ty: Ty) -> Expr {
        self.float_operand(ty, TERM).0
    }

    /// Two operands of a comparison in floats.
    pub(crate) fn exact_floats(&mut self, ty: Ty) -> (Expr, Expr) {
        let [(left, _), (right, _)] = self.float_operands(ty, TERM);
        (left, right)
    }

    /// Two operands whose common type is `ty`. One may be an integer.
    fn float_operands(&mut self, ty: Ty, limit: Bounds) -> [(Expr, Bounds); 2] {
        let exact = self.float_operand(ty, limit);
        let other = if self.uses(Feature::ImplicitConversions, 40) {
            let integer = ty.with_scalar(self.integer_scalar());
            (self.bounded(integer, 15), Bounds { magnitude: 15, fraction_bits: 0 })
        } else {
            self.float_operand(ty, limit)
        };
        if self.choices.chance(40) { [other, exact] } else { [exact, other] }
    }

    pub(crate) fn has_floats(&self, _: Ty) -> bool {
        self.has(Feature::Floats)
    }

    /// An integer that fills a float's mantissa, converted to one and then back, or to its bits.
    pub(crate) fn through_float(&mut self, ty: Ty) -> Expr {
        let source = ty.with_scalar(self.integer_scalar());
        let narrowed = binary(BinaryOp::ShiftRight, tree::typed(self.expression(source)), tree::int(8));
        let floats = self.types.name(ty.with_scalar(Scalar::Float));
        if source == ty && self.choices.chance(50) {
            return tree::cast(self.types.name(ty), tree::cast(floats, narrowed));
        }
        // Back ends fold `-` and `abs` into the next instruction, which here reads integers. Either may give a
        // zero any sign, so they get an odd number.
        let odd = |number| tree::cast(floats.clone(), binary(BinaryOp::BitOr, number, tree::int(1)));
        let value = match self.choices.below(4) {
            0 | 1 => tree::cast(floats, narrowed),
            2 => call("abs", [odd(narrowed)]),
            _ => tree::unary(UnaryOp::Negate, odd(narrowed)),
        };
        call(if ty.scalar() == Scalar::Int { "asint" } else { "asuint" }, [value])
    }

    pub(crate) fn can_update_float(&self) -> bool {
        self.has(Feature::Floats) && self.has_room()
    }

    /// `T v = small; v += x;` and its kin, in floats. Only a fresh variable is known to have room for the result.
    pub(crate) fn float_update(&mut self, block: &mut Vec<Stmt>) {
        let width = self.any_width();
        let integer = Ty::Numeric(self.integer_scalar(), width);
        let floats = integer.with_scalar(Scalar::Float);
        let ty = if self.mixes_compound(35) { integer.with_scalar(Scalar::Int) } else { floats };
        let (name, start) = (self.fresh_name('v'), self.full(1, |generator| generator.bounded(integer, 3)));
        let target = tree::name(name.clone());
        let update = self.full(2, |generator| match generator.choices.below(6) {
            5 => ExprKind::Step(
                generator.choices.pick(&[Step::PostIncrement, Step::PreDecrement]),
                Box::new(target),
            )
            .into(),
            4 => tree::compound(BinaryOp::Divide, target, float(generator.choices.pick(&[2.0, 4.0, 0.5]))),
            form => {
                let op = generator.choices.pick(&[BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply]);
                let value = if form == 3 && ty == floats {
                    generator.bounded(integer, 7)
                } else {
                    let (value, bounds) = generator.float_operand(floats, TERM);
                    fit(value, bounds, Bounds { magnitude: 7, ..STORED }).0
                };
                tree::compound(op, target, value)
            }
        });
        self.add_local(&[], name, ty, Some(start), block);
        self.emit(block, tree::run(update));
    }

    fn float_operand(&mut self, ty: Ty, limit: Bounds) -> (Expr, Bounds) {
        if self.budget.operators == 0 || !self.choices.chance(50) || !self.has(Feature::FloatArithmetic) {
            return (self.expression(ty), STORED);
        }
        self.budget.operators -= 1;
        let (value, bounds) = self.float_operation(ty);
        fit(value, bounds, limit)
    }

    fn float_operation(&mut self, ty: Ty) -> (Expr, Bounds) {
        if self.uses(Feature::RoundedFloats, 50) {
            return (self.rounded_float(ty), STORED);
        }
        if self.uses(Feature::DerivedIntrinsic, 35) {
            return self.derived_float(ty);
        }
        match self.choices.below(10) {
            0..3 => self.float_sum(ty),
            3 | 4 => self.float_product(ty),
            5 => {
                let (value, bounds) = self.float_operand(ty, TERM);
                let bits = self.choices.between(1, 2);
                let quotient = binary(BinaryOp::Divide, value, float((1 << bits) as f32));
                (quotient, Bounds { fraction_bits: bounds.fraction_bits + bits, ..bounds })
            }
            6 => {
                let ((a, first), (b, second)) = (self.float_operand(ty, TERM), self.float_operand(ty, TERM));
                let magnitude = first.magnitude.max(second.magnitude);
                let fraction_bits = first.fraction_bits.max(second.fraction_bits);
                (call(self.choices.pick(&["min", "max"]), [a, b]), Bounds { magnitude, fraction_bits })
            }
            _ => self.float_function(ty),
        }
    }

    fn float_sum(&mut self, ty: Ty) -> (Expr, Bounds) {
        let op = self.choices.pick(&[BinaryOp::Add, BinaryOp::Subtract]);
        let [(a, first), (b, second)] = self.float_operands(ty, TERM);
        let fraction_bits = first.fraction_bits.max(second.fraction_bits);
        (binary(op, a, b), Bounds { magnitude: first.magnitude + second.magnitude, fraction_bits })
    }

    fn float_product(&mut self, ty: Ty) -> (Expr, Bounds) {
        let terms = if ty.is_vector() { 1 } else { self.any_width() };
        let factor = if terms > 1 { ty.with_width(terms) } else { ty };
        let [(a, first), (b, second)] = if terms > 1 {
            [(); 2].map(|()| self.float_operand(factor, FACTOR))
        } else {
            self.float_operands(ty, FACTOR)
        };
        let bounds = Bounds {
            magnitude: first.magnitude * second.magnitude * u32::from(terms),
            fraction_bits: first.fraction_bits + second.fraction_bits,
        };
        (if terms > 1 { call("dot", [a, b]) } else { binary(BinaryOp::Multiply, a, b) }, bounds)
    }

    /// The intrinsics that compilers expand into several operations.
    fn derived_float(&mut self, ty: Ty) -> (Expr, Bounds) {
        let product = Bounds { magnitude: 2 * STORED_MAGNITUDE * (STORED_MAGNITUDE + 1), fraction_bits: 4 };
        let (name, count, bounds) = match self.choices.below(7) {
            0 => ("step", 2, STORED),
            1 => ("lerp", 3, product),
            2 if ty.width() == 3 => ("cross", 2, product),
            2 if ty.width() == 4 => ("dst", 2, product),
            3 if ty.is_vector() => ("faceforward", 3, STORED),
            4 if self.dialect.repertoire().rounds_as_tpf && self.is_run_time() => {
                // These fold a half otherwise than they run it, so the operand is beyond folding.
                let word = self.place(self.globals.uniforms, ty.with_scalar(Scalar::Uint), Access::Read);
                let bits = tree::cast(self.types.name(ty), binary(BinaryOp::BitAnd, word, tree::uint(31)));
                let halves = binary(BinaryOp::Multiply, bits, float(self.choices.pick(&[0.5, -0.5, 0.25])));
                return (call("round", [halves]), STORED);
            }
            4 => {
                // Vulkan's `Round` may take a half either way.
                let nudged = binary(BinaryOp::Add, self.expression(ty), float(0.125));
                return (call("round", [nudged]), STORED);
            }
            5 => {
                let divisor = float(self.choices.pick(&[2.0, 0.5, 4.0]));
                let dividend = self.expression(ty);
                let dividend = if self.has_signed_remainder() { dividend } else { call("abs", [dividend]) };
                let is_named = self.choices.chance(50);
                let remainder = if is_named {
                    call("fmod", [dividend, divisor])
                } else {
                    binary(BinaryOp::Remainder, dividend, divisor)
                };
                return (remainder, STORED);
            }
            _ => ("mad", 3, product),
        };
        (call(name, (0..count).map(|_| self.expression(ty)).collect::<Vec<Expr>>()), bounds)
    }

    fn float_function(&mut self, ty: Ty) -> (Expr, Bounds) {
        let (value, bounds) = self.float_operand(ty, TERM);
        match self.choices.below(5) {
            0 => (tree::unary(UnaryOp::Negate, value), bounds),
            1 => (call("abs", [value]), bounds),
            2 => (call(self.choices.pick(&["saturate", "frac"]), [value]), Bounds { magnitude: 1, ..bounds }),
            _ => (
                call(self.choices.pick(&["floor", "ceil", "trunc"]), [value]),
                Bounds { fraction_bits: 0, ..bounds },
            ),
        }
    }
}

/// Rounds and clamps a value as far as `limit` needs.
fn fit(mut value: Expr, mut bounds: Bounds, limit: Bounds) -> (Expr, Bounds) {
    if bounds.fraction_bits > limit.fraction_bits {
        (value, bounds.fraction_bits) = (call("floor", [value]), 0);
    }
    if bounds.magnitude > limit.magnitude {
        let edge = limit.magnitude as f32;
        (value, bounds.magnitude) = (call("clamp", [value, float(-edge), float(edge)]), limit.magnitude);
    }
    (value, bounds)
}
