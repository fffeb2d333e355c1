//! Conversions, operators and intrinsics, as IR operations. A `bool` is all ones or zero.

use hlslsmith_hlsl::syntax::{BinaryOp, UnaryOp};
use hlslsmith_hlsl::typed::Intrinsic;
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_ir::{Op, Widths};
use hlslsmith_machine::{Kind, Width};
use smallvec::{SmallVec, smallvec};

use super::builder::{Builder, Value, constant};
use crate::arithmetic::evaluate;
use crate::component::Component;

fn by_type(scalar: Scalar, unsigned: Op, signed: Op, float: Op) -> Op {
    match scalar.kind() {
        Kind::Uint => unsigned,
        Kind::Int => signed,
        Kind::Float => float,
    }
}

/// The operation that converts, if one is needed, with its widths and its second operand. Of a `double` that is 0 or 1,
/// it gives only the high word.
fn conversion(from: Scalar, to: Scalar) -> Option<(Op, Widths, u32)> {
    let widths = Widths { from: from.width(), to: to.width() };
    let op = match (from, to) {
        _ if from == to => return None,
        (Scalar::Bool, Scalar::Double) => return Some((Op::And, Widths::WORD, (to.one() >> 32) as u32)),
        (Scalar::Bool, _) => return Some((Op::And, Widths::WORD, to.one() as u32)),
        (_, Scalar::Bool) => {
            return Some((by_type(from, Op::Ne, Op::Ne, Op::FNe), Widths::of(widths.from), 0));
        }
        _ if from.is_float() == to.is_float() && widths.from == widths.to => return None,
        _ if from.is_float() == to.is_float() => by_type(from, Op::UResize, Op::SResize, Op::FResize),
        _ if to.is_float() => by_type(from, Op::UToF, Op::SToF, Op::Copy),
        _ => by_type(to, Op::FToU, Op::FToS, Op::Copy),
    };
    Some((op, widths, 0))
}

impl Builder {
    /// One component is broadcast, and surplus ones are dropped.
    pub(super) fn convert(&mut self, value: &[Component], from: &Type, to: &Type) -> Value {
        match (value, to.scalar()) {
            ([_], Some(scalar)) => {
                smallvec![self.convert_run(value, from.component(0), scalar)[0]; to.size()]
            }
            _ => self.convert_each(to, |index| {
                let index = index.min(value.len() - 1);
                (value[index], from.component(index))
            }),
        }
    }

    /// Makes a value of type `to` from a component and its type for each position.
    pub(super) fn convert_each(&mut self, to: &Type, source: impl Fn(usize) -> (Component, Scalar)) -> Value {
        let parts: SmallVec<[_; 4]> = (0..to.size())
            .map(|index| {
                let (component, from) = source(index);
                (component, (from, to.component(index)))
            })
            .collect();
        let mut result = Value::new();
        for run in parts.chunk_by(|a, b| a.1 == b.1 && a.0.register() == b.0.register()) {
            let (value, (from, to)): (Value, _) = (run.iter().map(|part| part.0).collect(), run[0].1);
            result.extend(self.convert_run(&value, from, to));
        }
        result
    }

    /// Converts components of one type. Literals stay literals.
    pub(super) fn convert_run(&mut self, value: &[Component], from: Scalar, to: Scalar) -> Value {
        let Some((op, widths, second)) = conversion(from, to) else { return Value::from_slice(value) };
        let fold = |part: &Component| {
            let word = part.constant().filter(|_| widths == Widths::WORD)?;
            Some(Component::Constant(evaluate(op, [word, second, 0])))
        };
        let folded = value.iter().map(fold).collect::<Option<Value>>();
        let result =
            folded.unwrap_or_else(|| self.apply_at(op, widths, &[value, &constant(second)][..op.arity()]));
        if (from, to) == (Scalar::Bool, Scalar::Double) { self.join(&constant(0), &result) } else { result }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, scalar: Scalar, a: &[Component]) -> Value {
        let op = match op {
            UnaryOp::Plus => return self.apply(Op::Copy, &[a]),
            UnaryOp::Negate => by_type(scalar, Op::Neg, Op::Neg, Op::FNeg),
            UnaryOp::Not | UnaryOp::Complement => Op::Not,
        };
        self.operate(op, scalar.width(), &[a])
    }

    pub(super) fn binary(&mut self, op: BinaryOp, scalar: Scalar, a: &[Component], b: &[Component]) -> Value {
        let op = match op {
            BinaryOp::Greater => return self.binary(BinaryOp::Less, scalar, b, a),
            BinaryOp::LessEqual => return self.binary(BinaryOp::GreaterEqual, scalar, b, a),
            BinaryOp::Subtract if scalar.is_float() => {
                let negated = self.unary(UnaryOp::Negate, scalar, b);
                return self.binary(BinaryOp::Add, scalar, a, &negated);
            }
            BinaryOp::Remainder if scalar.is_float() => return self.float_remainder(scalar, a, b),
            BinaryOp::Add => by_type(scalar, Op::Add, Op::Add, Op::FAdd),
            BinaryOp::Subtract => Op::Sub,
            BinaryOp::Multiply => by_type(scalar, Op::Mul, Op::Mul, Op::FMul),
            BinaryOp::Divide => by_type(scalar, Op::UDiv, Op::SDiv, Op::FDiv),
            BinaryOp::Remainder if scalar.is_signed() => Op::SRem,
            BinaryOp::Remainder => Op::URem,
            BinaryOp::ShiftLeft => Op::Shl,
            BinaryOp::ShiftRight if scalar.is_signed() => Op::SShr,
            BinaryOp::ShiftRight => Op::UShr,
            BinaryOp::BitAnd | BinaryOp::And => Op::And,
            BinaryOp::BitOr | BinaryOp::Or => Op::Or,
            BinaryOp::BitXor => Op::Xor,
            BinaryOp::Less => by_type(scalar, Op::ULt, Op::SLt, Op::FLt),
            BinaryOp::GreaterEqual => by_type(scalar, Op::UGe, Op::SGe, Op::FGe),
            BinaryOp::Equal => by_type(scalar, Op::Eq, Op::Eq, Op::FEq),
            BinaryOp::NotEqual => by_type(scalar, Op::Ne, Op::Ne, Op::FNe),
        };
        self.operate(op, scalar.width(), &[a, b])
    }

    /// `a - trunc(a / b) * b`.
    fn float_remainder(&mut self, scalar: Scalar, a: &[Component], b: &[Component]) -> Value {
        let quotient = self.operate(Op::FDiv, scalar.width(), &[a, b]);
        let whole = self.operate(Op::Trunc, scalar.width(), &[&quotient]);
        let multiple = self.operate(Op::FMul, scalar.width(), &[&whole, b]);
        self.binary(BinaryOp::Subtract, scalar, a, &multiple)
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, scalar: Scalar, args: &[&[Component]]) -> Value {
        let a = args[0];
        let op = match intrinsic {
            Intrinsic::All => return self.reduce(Op::And, scalar, a),
            Intrinsic::Any => return self.reduce(Op::Or, scalar, a),
            Intrinsic::Reinterpret | Intrinsic::Inexact | Intrinsic::Within => return Value::from_slice(a),
            Intrinsic::Abs if scalar.is_signed() => {
                let negated = self.operate(Op::Neg, scalar.width(), &[a]);
                return self.operate(Op::SMax, scalar.width(), &[a, &negated]);
            }
            Intrinsic::Join => return self.join(a, args[1]),
            Intrinsic::LowWord | Intrinsic::HighWord => {
                let [low, high] = self.halves(a);
                return if intrinsic == Intrinsic::LowWord { low } else { high };
            }
            Intrinsic::Dot => {
                let products = self.binary(BinaryOp::Multiply, scalar, a, args[1]);
                return self.reduce(by_type(scalar, Op::Add, Op::Add, Op::FAdd), scalar, &products);
            }
            Intrinsic::Saturate => {
                let positive = self.operate(Op::FMax, scalar.width(), &[a, &constant(0)]);
                let one = self.number(scalar.one());
                return self.operate(Op::FMin, scalar.width(), &[&positive, &one]);
            }
            Intrinsic::FirstBitHigh if scalar.is_signed() => {
                // The highest bit that differs from the sign.
                let sign = self.operate(Op::SShr, scalar.width(), &[a, &constant(scalar.width().bits() - 1)]);
                let differing = self.operate(Op::Xor, scalar.width(), &[a, &sign]);
                return self.on_bits(Op::HighestBit, scalar.width(), &differing);
            }
            Intrinsic::Abs if scalar.is_float() => Op::FAbs,
            Intrinsic::Abs => return self.apply(Op::Copy, args),
            Intrinsic::Min => by_type(scalar, Op::UMin, Op::SMin, Op::FMin),
            Intrinsic::Max => by_type(scalar, Op::UMax, Op::SMax, Op::FMax),
            Intrinsic::Floor => Op::Floor,
            Intrinsic::Ceil => Op::Ceil,
            Intrinsic::Trunc => Op::Trunc,
            Intrinsic::Round => Op::Round,
            Intrinsic::Frac => Op::Frac,
            Intrinsic::Sqrt => Op::Sqrt,
            Intrinsic::Exp2 => Op::Exp2,
            Intrinsic::Log2 => Op::Log2,
            Intrinsic::Sin => Op::Sin,
            Intrinsic::Cos => Op::Cos,
            Intrinsic::CountBits => return self.on_bits(Op::CountBits, scalar.width(), a),
            Intrinsic::ReverseBits => return self.on_bits(Op::ReverseBits, scalar.width(), a),
            Intrinsic::FirstBitHigh => return self.on_bits(Op::HighestBit, scalar.width(), a),
            Intrinsic::FirstBitLow => return self.on_bits(Op::LowestBit, scalar.width(), a),
        };
        self.operate(op, scalar.width(), args)
    }

    /// Counts, finds or reverses bits. Vulkan does that only in words.
    fn on_bits(&mut self, op: Op, width: Width, a: &[Component]) -> Value {
        if width != Width::Bits64 {
            let result = self.apply(op, &[a]);
            let is_raised = op == Op::ReverseBits && width == Width::Bits16;
            return if is_raised { self.apply(Op::UShr, &[&result, &constant(16)]) } else { result };
        }
        let [low, high] = self.halves(a).map(|words| self.apply(op, &[&words]));
        let combine = match op {
            Op::ReverseBits => return self.join(&high, &low),
            Op::CountBits => return self.apply(Op::Add, &[&low, &high]),
            Op::HighestBit => Op::SMax,
            _ => Op::UMin,
        };
        // A search that finds nothing gives all ones, which this keeps.
        let high = self.apply(Op::Or, &[&high, &constant(32)]);
        self.apply(combine, &[&low, &high])
    }

    /// Combines a vector's components from left to right.
    fn reduce(&mut self, op: Op, scalar: Scalar, vector: &[Component]) -> Value {
        vector[1..]
            .iter()
            .fold(smallvec![vector[0]], |total, &next| self.operate(op, scalar.width(), &[&total, &[next]]))
    }
}
