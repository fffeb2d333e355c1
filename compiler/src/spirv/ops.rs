//! The IR's operations, as instructions that Vulkan defines for every operand.
//!
//! Direct3D defines the edge cases that Vulkan leaves open, so those get guards, except where a constant
//! operand rules them out. A guard replaces the dangerous operand as well as the result.

use hlslsmith_ir::{Op, Widths};
use hlslsmith_machine::Width;
use rspirv::dr::Operand;
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Spv};
use smallvec::SmallVec;

use super::values::{Part, Parts, constant_words};
use super::writer::Scalar::{self, Bool, Float, Int, Uint};
use super::writer::{Value, Writer, ids};

type Args = SmallVec<[Value; 3]>;

/// Whether the operands are booleans already, so that a logical instruction needs no conversion.
fn are_bools(args: &[Parts]) -> bool {
    let is_bool = |part: &Part| matches!(part, Part::Of(value, _) if value.ty.scalar == Bool);
    let fits = |part: &Part| is_bool(part) || matches!(part, Part::Unset | Part::Constant(0 | u32::MAX));
    args.iter().flatten().all(fits) && args.iter().flatten().any(is_bool)
}

/// Constants do not count: a driver need not keep the bits of a NaN or a denormal.
fn are_floats(args: &[Parts]) -> bool {
    args.iter().flatten().all(|part| matches!(part, Part::Of(value, _) if value.ty.scalar == Float))
}

fn has_longs(args: &[Parts]) -> bool {
    args.iter()
        .flatten()
        .any(|part| matches!(part, Part::Of(value, _) if value.ty.scalar.bits() == Width::Bits64))
}

impl Writer {
    /// `args` has as many operands as `op` takes, all of one width.
    pub(super) fn compute(&mut self, op: Op, widths: Widths, args: &[Parts]) -> Parts {
        Operator { writer: self, bits: widths.from }.compute(op, widths.to, args)
    }

    /// `bits` where `condition` holds, and `value` elsewhere.
    pub(super) fn replace_where(&mut self, condition: Value, bits: u64, value: Value) -> Value {
        let replacement = self.splat(value.ty, bits);
        self.apply(Spv::Select, &[condition, replacement, value])
    }
}

/// A writer for which `Uint`, `Int` and `Float` have so many bits.
struct Operator<'w> {
    writer: &'w mut Writer,
    bits: Width,
}

impl Operator<'_> {
    fn gather(&mut self, parts: &[Part], scalar: Scalar) -> Value {
        self.writer.gather(parts, scalar.at(self.bits))
    }

    fn apply(&mut self, op: Spv, args: &[Value]) -> Value {
        self.writer.apply(op, args)
    }

    fn apply_as(&mut self, op: Spv, result: Scalar, args: &[Value]) -> Value {
        self.writer.apply_as(op, result.at(self.bits), args)
    }

    fn are_bools(&self, args: &[Parts]) -> bool {
        self.bits == Width::Bits32 && are_bools(args)
    }

    /// Whether each is a constant that passes, taken as signed.
    fn is_constant_where(&self, parts: &[Part], holds: impl Fn(i64) -> bool) -> bool {
        parts
            .iter()
            .all(|part| matches!(part, Part::Constant(word) if holds(self.bits.signed((*word).into()))))
    }

    /// `to` is the width of the result.
    fn compute(&mut self, op: Op, to: Width, args: &[Parts]) -> Parts {
        let value = match op {
            Op::Copy => return args[0].clone(),
            Op::Select => self.select(&args[0], &args[1..]),
            Op::Not => self.logical_or_bitwise(Spv::LogicalNot, Spv::Not, args),
            Op::And if self.needs_select(args) => self.select(&args[0], &[args[1].clone(), args[0].clone()]),
            Op::Or if self.needs_select(args) => self.select(&args[0], args),
            Op::And => self.and(args),
            Op::Or => self.logical_or_bitwise(Spv::LogicalOr, Spv::BitwiseOr, args),
            Op::Xor => self.logical_or_bitwise(Spv::LogicalNotEqual, Spv::BitwiseXor, args),
            Op::Shl => self.shift(Spv::ShiftLeftLogical, args),
            Op::UShr => self.shift(Spv::ShiftRightLogical, args),
            Op::SShr => self.shift(Spv::ShiftRightArithmetic, args),
            Op::Neg => self.signed_core(Spv::SNegate, args),
            Op::Add => self.core(Spv::IAdd, args, Uint, Uint),
            Op::Sub => self.core(Spv::ISub, args, Uint, Uint),
            Op::Mul => self.core(Spv::IMul, args, Uint, Uint),
            Op::UMulHigh => self.multiply_high(Spv::UMulExtended, args),
            Op::SMulHigh => self.multiply_high(Spv::SMulExtended, args),
            Op::UDiv => self.divide(Spv::UDiv, &args[0], &args[1]),
            Op::URem => self.divide(Spv::UMod, &args[0], &args[1]),
            Op::SDiv => self.signed_quotient(args),
            Op::SRem => self.signed_remainder(args),
            Op::SMod => self.signed_modulus(args),
            Op::UMin => self.glsl(Glsl::UMin, args, Uint),
            Op::UMax => self.glsl(Glsl::UMax, args, Uint),
            Op::SMin => self.signed_glsl(Glsl::SMin, args),
            Op::SMax => self.signed_glsl(Glsl::SMax, args),
            Op::Eq if self.are_bools(args) => self.core(Spv::LogicalEqual, args, Bool, Bool),
            Op::Ne if self.are_bools(args) => self.core(Spv::LogicalNotEqual, args, Bool, Bool),
            Op::Eq => self.core(Spv::IEqual, args, Uint, Bool),
            Op::Ne => self.core(Spv::INotEqual, args, Uint, Bool),
            Op::ULt => self.core(Spv::ULessThan, args, Uint, Bool),
            Op::UGe => self.core(Spv::UGreaterThanEqual, args, Uint, Bool),
            Op::SLt => self.core(Spv::SLessThan, args, Uint, Bool),
            Op::SGe => self.core(Spv::SGreaterThanEqual, args, Uint, Bool),
            Op::CountBits => self.core(Spv::BitCount, args, Uint, Uint),
            Op::ReverseBits => self.core(Spv::BitReverse, args, Uint, Uint),
            Op::HighestBit => self.glsl(Glsl::FindUMsb, args, Uint),
            Op::LowestBit => self.glsl(Glsl::FindILsb, args, Uint),
            Op::SToF => {
                let args = self.gather_signed(args);
                self.writer.apply_as(Spv::ConvertSToF, Float.at(to), &args)
            }
            Op::UToF => self.resize(Spv::ConvertUToF, args, Uint, Float.at(to)),
            Op::FToS => self.truncate(&args[0], Int.at(to)),
            Op::FToU => self.truncate(&args[0], Uint.at(to)),
            Op::FNeg => self.core(Spv::FNegate, args, Float, Float),
            Op::FAbs => self.glsl(Glsl::FAbs, args, Float),
            Op::FAdd => self.core(Spv::FAdd, args, Float, Float),
            Op::FMul => self.core(Spv::FMul, args, Float, Float),
            Op::FDiv => self.core(Spv::FDiv, args, Float, Float),
            Op::FMin => self.glsl(Glsl::NMin, args, Float),
            Op::FMax => self.glsl(Glsl::NMax, args, Float),
            Op::FEq => self.core(Spv::FOrdEqual, args, Float, Bool),
            Op::FNe => self.core(Spv::FUnordNotEqual, args, Float, Bool),
            Op::FLt => self.core(Spv::FOrdLessThan, args, Float, Bool),
            Op::FGe => self.core(Spv::FOrdGreaterThanEqual, args, Float, Bool),
            Op::Floor => self.glsl(Glsl::Floor, args, Float),
            Op::Ceil => self.glsl(Glsl::Ceil, args, Float),
            Op::Trunc => self.glsl(Glsl::Trunc, args, Float),
            Op::Round => self.glsl(Glsl::RoundEven, args, Float),
            Op::Frac => self.glsl(Glsl::Fract, args, Float),
            Op::Sqrt => self.glsl(Glsl::Sqrt, args, Float),
            Op::Exp2 => self.glsl(Glsl::Exp2, args, Float),
            Op::Log2 => self.glsl(Glsl::Log2, args, Float),
            Op::Sin => self.glsl(Glsl::Sin, args, Float),
            Op::Cos => self.glsl(Glsl::Cos, args, Float),
            Op::UResize => self.resize(Spv::UConvert, args, Uint, Uint.at(to)),
            Op::SResize => self.resize(Spv::SConvert, args, Int, Int.at(to)),
            Op::FResize => self.resize(Spv::FConvert, args, Float, Float.at(to)),
            Op::Join => {
                return args[0].iter().zip(&args[1]).map(|(&low, &high)| self.join(low, high)).collect();
            }
            Op::High => return args[0].iter().map(|&part| self.high(part)).collect(),
        };
        value.parts()
    }

    fn gather_all(&mut self, args: &[Parts], scalar: Scalar) -> Args {
        args.iter().map(|arg| self.gather(arg, scalar)).collect()
    }

    fn core(&mut self, op: Spv, args: &[Parts], operands: Scalar, result: Scalar) -> Value {
        let args = self.gather_all(args, operands);
        self.apply_as(op, result, &args)
    }

    /// An operation whose result has its own width.
    fn resize(&mut self, op: Spv, args: &[Parts], operand: Scalar, result: Scalar) -> Value {
        let args = self.gather_all(args, operand);
        self.writer.apply_as(op, result, &args)
    }

    fn join(&mut self, low: Part, high: Part) -> Part {
        let words = self.gather(&[low, high], Uint);
        Part::Of(self.writer.value(Spv::Bitcast, Scalar::Uint64.vector(1), ids([words.id])), 0)
    }

    fn high(&mut self, long: Part) -> Part {
        let long = self.gather(&[long], Uint);
        Part::Of(self.writer.value(Spv::Bitcast, Uint.vector(2), ids([long.id])), 1)
    }

    fn glsl(&mut self, function: Glsl, args: &[Parts], scalar: Scalar) -> Value {
        let args = self.gather_all(args, scalar);
        self.writer.extended(function, &args)
    }

    /// The opcode alone gives the signedness, but spirv-opt, and so SwiftShader, folds some by the operands' type.
    fn gather_signed(&mut self, args: &[Parts]) -> Args {
        self.gather_all(args, Uint).into_iter().map(|arg| self.apply_as(Spv::Bitcast, Int, &[arg])).collect()
    }

    fn signed_core(&mut self, op: Spv, args: &[Parts]) -> Value {
        let args = self.gather_all(args, Uint);
        self.apply_signed(op, &args)
    }

    /// A signed operation from words to words.
    fn apply_signed(&mut self, op: Spv, args: &[Value]) -> Value {
        if !self.writer.suits_naga {
            return self.apply(op, args);
        }
        let args: Args = args.iter().map(|&arg| self.apply_as(Spv::Bitcast, Int, &[arg])).collect();
        let result = self.apply(op, &args);
        self.apply_as(Spv::Bitcast, Uint, &[result])
    }

    fn signed_glsl(&mut self, function: Glsl, args: &[Parts]) -> Value {
        let args = self.gather_signed(args);
        let result = self.writer.extended(function, &args);
        self.apply_as(Spv::Bitcast, Uint, &[result])
    }

    fn logical_or_bitwise(&mut self, logical: Spv, bitwise: Spv, args: &[Parts]) -> Value {
        if self.are_bools(args) {
            self.core(logical, args, Bool, Bool)
        } else {
            self.core(bitwise, args, Uint, Uint)
        }
    }

    /// naga takes `OpLogicalAnd` and `OpLogicalOr` only on scalars.
    fn needs_select(&self, args: &[Parts]) -> bool {
        self.writer.suits_naga && args[0].len() > 1 && self.are_bools(args)
    }

    fn and(&mut self, args: &[Parts]) -> Value {
        // This is how a boolean becomes 1 or 1.0. A zero must not go this way: it absorbs an unset operand.
        if self.are_bools(&args[..1]) && self.is_constant_where(&args[1], |word| !matches!(word, 0 | -1)) {
            let zeros = Parts::from_elem(Part::Constant(0), args[1].len());
            return self.select(&args[0], &[args[1].clone(), zeros]);
        }
        self.logical_or_bitwise(Spv::LogicalAnd, Spv::BitwiseAnd, args)
    }

    fn select(&mut self, condition: &[Part], choices: &[Parts]) -> Value {
        let scalar = match choices {
            _ if self.are_bools(choices) => Bool,
            _ if are_floats(choices) => Float,
            _ if has_longs(choices) => Scalar::Uint64,
            _ => Uint,
        };
        let condition = self.gather(condition, Bool);
        let choices: Args = choices.iter().map(|choice| self.writer.gather(choice, scalar)).collect();
        self.apply(Spv::Select, &[condition, choices[0], choices[1]])
    }

    fn shift(&mut self, op: Spv, args: &[Parts]) -> Value {
        let value = self.gather(&args[0], Uint);
        let count = if let Some(mut counts) = constant_words(&args[1]) {
            counts.iter_mut().for_each(|count| *count %= self.bits.bits());
            self.writer.constant(value.ty.scalar, &counts)
        } else {
            let (count, low_bits) =
                (self.gather(&args[1], Uint), self.writer.splat(value.ty, (self.bits.bits() - 1).into()));
            self.apply(Spv::BitwiseAnd, &[count, low_bits])
        };
        if op == Spv::ShiftRightArithmetic {
            self.apply_signed(op, &[value, count])
        } else {
            self.apply(op, &[value, count])
        }
    }

    fn multiply_high(&mut self, op: Spv, args: &[Parts]) -> Value {
        let args = self.gather_all(args, Uint);
        let half = self.writer.type_id(args[0].ty);
        let halves = self.writer.share(Spv::TypeStruct, None, ids([half, half]));
        let product = self.writer.result(op, halves, ids([args[0].id, args[1].id]));
        self.writer.value(
            Spv::CompositeExtract,
            args[0].ty,
            vec![Operand::IdRef(product), Operand::LiteralBit32(1)],
        )
    }

    /// Unsigned division or remainder, which is all ones for a divisor of zero.
    fn divide(&mut self, op: Spv, dividend: &[Part], divisor: &[Part]) -> Value {
        let (a, b) = (self.gather(dividend, Uint), self.gather(divisor, Uint));
        if self.is_constant_where(divisor, |word| word != 0) {
            return self.apply(op, &[a, b]);
        }
        let by_zero = self.writer.compare(Spv::IEqual, b, 0);
        let safe = self.writer.replace_where(by_zero, 1, b);
        let result = self.apply(op, &[a, safe]);
        self.writer.replace_where(by_zero, u64::MAX, result)
    }

    fn divide_magnitudes(&mut self, op: Spv, args: &[Parts]) -> Value {
        let [dividend, divisor] = [0, 1].map(|index| match constant_words(&args[index]) {
            Some(words) => words
                .iter()
                .map(|&word| Part::Constant(self.bits.signed(word.into()).unsigned_abs() as u32))
                .collect(),
            None => self.signed_glsl(Glsl::SAbs, &args[index..=index]).parts(),
        });
        self.divide(op, &dividend, &divisor)
    }

    /// Negates `value` where `sign` is negative.
    fn with_sign(&mut self, value: Value, sign: Value) -> Value {
        let is_negative = self.writer.compare(Spv::SLessThan, sign, 0);
        let negated = self.apply_signed(Spv::SNegate, &[value]);
        self.apply(Spv::Select, &[is_negative, negated, value])
    }

    fn signed_quotient(&mut self, args: &[Parts]) -> Value {
        if self.is_constant_where(&args[1], |word| !matches!(word, 0 | -1)) {
            return self.signed_core(Spv::SDiv, args);
        }
        let quotient = self.divide_magnitudes(Spv::UDiv, args);
        let sign = self.core(Spv::BitwiseXor, args, Uint, Uint);
        self.with_sign(quotient, sign)
    }

    /// Vulkan leaves `OpSRem` and `OpSMod` undefined for negative operands.
    fn signed_remainder(&mut self, args: &[Parts]) -> Value {
        let remainder = self.divide_magnitudes(Spv::UMod, args);
        let dividend = self.gather(&args[0], Uint);
        self.with_sign(remainder, dividend)
    }

    fn signed_modulus(&mut self, args: &[Parts]) -> Value {
        let remainder = self.signed_remainder(args);
        let divisor = self.gather(&args[1], Uint);
        let signs = self.apply(Spv::BitwiseXor, &[remainder, divisor]);
        let signs_differ = self.writer.compare(Spv::SLessThan, signs, 0);
        let is_inexact = self.writer.compare(Spv::INotEqual, remainder, 0);
        let wraps = self.apply(Spv::LogicalAnd, &[signs_differ, is_inexact]);
        let wrapped = self.apply(Spv::IAdd, &[remainder, divisor]);
        self.apply(Spv::Select, &[wraps, wrapped, remainder])
    }

    fn convert_to_integer(&mut self, float: Value, to: Scalar) -> Value {
        let unsigned = Uint.at(to.bits());
        if to == unsigned {
            return self.writer.apply_as(Spv::ConvertFToU, to, &[float]);
        }
        let signed = self.writer.apply_as(Spv::ConvertFToS, to, &[float]);
        self.writer.apply_as(Spv::Bitcast, unsigned, &[signed])
    }

    /// Converts floats to the integers `to`. Those that do not fit are clamped, and NaN gives zero.
    fn truncate(&mut self, floats: &[Part], to: Scalar) -> Value {
        // Some ends are beyond what a half can hold.
        if self.bits == Width::Bits16 {
            let wider = self.resize(Spv::FConvert, &[floats.into()], Float, Float);
            return Operator { writer: self.writer, bits: Width::Bits32 }.truncate(&wider.parts(), to);
        }
        let (bits, sign, is_signed) = (self.bits, to.bits().sign(), to != Uint.at(to.bits()));
        // Both ends are powers of two or zero, so they are exact as floats.
        let range = if is_signed { -(sign as f64)..sign as f64 } else { 0.0..2.0 * sign as f64 };
        let value = self.gather(floats, Float);
        if self.is_constant_where(floats, |float| range.contains(&bits.float(float.cast_unsigned()))) {
            return self.convert_to_integer(value, to);
        }
        let [start, end] = [range.start, range.end].map(|bound| bits.rounded(bound));
        let too_high = self.writer.compare(Spv::FOrdGreaterThanEqual, value, end);
        let too_low_or_nan = self.writer.compare(Spv::FUnordLessThan, value, start);
        let is_outside = if self.writer.suits_naga {
            self.apply(Spv::Select, &[too_high, too_high, too_low_or_nan])
        } else {
            self.apply(Spv::LogicalOr, &[too_high, too_low_or_nan])
        };
        let safe = self.writer.replace_where(is_outside, 0, value);
        let mut result = self.convert_to_integer(safe, to);
        if is_signed {
            let too_low = self.writer.compare(Spv::FOrdLessThan, value, start);
            result = self.writer.replace_where(too_low, sign, result);
        }
        self.writer.replace_where(too_high, if is_signed { sign - 1 } else { u64::MAX }, result)
    }
}
