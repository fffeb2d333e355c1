//! Conversions, operators and intrinsics, as IR operations. A `bool` is all ones or zero.

use hlslsmith_hlsl::syntax::{BinaryOp, UnaryOp};
use hlslsmith_hlsl::typed::Intrinsic;
use hlslsmith_hlsl::{Scalar, Type};
use hlslsmith_ir::Op;
use smallvec::{SmallVec, smallvec};

use super::builder::{Builder, Value, constant};
use crate::arithmetic::{FLOAT_ONE, evaluate};
use crate::component::Component;

fn by_type(scalar: Scalar, unsigned: Op, signed: Op, float: Op) -> Op {
    match scalar {
        Scalar::Bool | Scalar::Uint => unsigned,
        Scalar::Int => signed,
        Scalar::Half | Scalar::Float => float,
    }
}

pub(super) fn one(scalar: Scalar) -> u32 {
    if scalar.is_float() { FLOAT_ONE } else { 1 }
}

/// The operation that converts, if one is needed, and its second operand.
fn conversion(from: Scalar, to: Scalar) -> Option<(Op, u32)> {
    match (from, to) {
        _ if from == to => None,
        (Scalar::Bool, _) => Some((Op::And, one(to))),
        (_, Scalar::Bool) => Some((by_type(from, Op::Ne, Op::Ne, Op::FNe), 0)),
        _ if from.is_float() == to.is_float() => None,
        (Scalar::Int, _) => Some((Op::SToF, 0)),
        (Scalar::Uint, _) => Some((Op::UToF, 0)),
        (_, Scalar::Int) => Some((Op::FToS, 0)),
        _ => Some((Op::FToU, 0)),
    }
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
        let Some((op, second)) = conversion(from, to) else { return Value::from_slice(value) };
        let folded =
            value.iter().map(|part| Some(Component::Constant(evaluate(op, [part.constant()?, second, 0]))));
        folded
            .collect::<Option<Value>>()
            .unwrap_or_else(|| self.apply(op, &[value, &constant(second)][..op.arity()]))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, scalar: Scalar, a: &[Component]) -> Value {
        let op = match op {
            UnaryOp::Plus => Op::Copy,
            UnaryOp::Negate => by_type(scalar, Op::Neg, Op::Neg, Op::FNeg),
            UnaryOp::Not | UnaryOp::Complement => Op::Not,
        };
        self.apply(op, &[a])
    }

    pub(super) fn binary(&mut self, op: BinaryOp, scalar: Scalar, a: &[Component], b: &[Component]) -> Value {
        let op = match op {
            BinaryOp::Greater => return self.binary(BinaryOp::Less, scalar, b, a),
            BinaryOp::LessEqual => return self.binary(BinaryOp::GreaterEqual, scalar, b, a),
            BinaryOp::Subtract if scalar.is_float() => {
                let negated = self.apply(Op::FNeg, &[b]);
                return self.apply(Op::FAdd, &[a, &negated]);
            }
            BinaryOp::Remainder if scalar.is_float() => return self.float_remainder(a, b),
            BinaryOp::Add => by_type(scalar, Op::Add, Op::Add, Op::FAdd),
            BinaryOp::Subtract => Op::Sub,
            BinaryOp::Multiply => by_type(scalar, Op::Mul, Op::Mul, Op::FMul),
            BinaryOp::Divide => by_type(scalar, Op::UDiv, Op::SDiv, Op::FDiv),
            BinaryOp::Remainder if scalar == Scalar::Int => Op::SRem,
            BinaryOp::Remainder => Op::URem,
            BinaryOp::ShiftLeft => Op::Shl,
            BinaryOp::ShiftRight if scalar == Scalar::Int => Op::SShr,
            BinaryOp::ShiftRight => Op::UShr,
            BinaryOp::BitAnd | BinaryOp::And => Op::And,
            BinaryOp::BitOr | BinaryOp::Or => Op::Or,
            BinaryOp::BitXor => Op::Xor,
            BinaryOp::Less => by_type(scalar, Op::ULt, Op::SLt, Op::FLt),
            BinaryOp::GreaterEqual => by_type(scalar, Op::UGe, Op::SGe, Op::FGe),
            BinaryOp::Equal => by_type(scalar, Op::Eq, Op::Eq, Op::FEq),
            BinaryOp::NotEqual => by_type(scalar, Op::Ne, Op::Ne, Op::FNe),
        };
        self.apply(op, &[a, b])
    }

    /// `a - trunc(a / b) * b`.
    fn float_remainder(&mut self, a: &[Component], b: &[Component]) -> Value {
        let quotient = self.apply(Op::FDiv, &[a, b]);
        let whole = self.apply(Op::Trunc, &[&quotient]);
        let multiple = self.apply(Op::FMul, &[&whole, b]);
        self.binary(BinaryOp::Subtract, Scalar::Float, a, &multiple)
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, scalar: Scalar, args: &[&[Component]]) -> Value {
        let a = args[0];
        let op = match intrinsic {
            Intrinsic::All => return self.reduce(Op::And, a),
            Intrinsic::Any => return self.reduce(Op::Or, a),
            Intrinsic::Reinterpret => return Value::from_slice(a),
            Intrinsic::Abs if scalar == Scalar::Int => {
                let negated = self.apply(Op::Neg, &[a]);
                return self.apply(Op::SMax, &[a, &negated]);
            }
            Intrinsic::Dot => {
                let products = self.binary(BinaryOp::Multiply, scalar, a, args[1]);
                return self.reduce(by_type(scalar, Op::Add, Op::Add, Op::FAdd), &products);
            }
            Intrinsic::Saturate => {
                let positive = self.apply(Op::FMax, &[a, &constant(0)]);
                return self.apply(Op::FMin, &[&positive, &constant(FLOAT_ONE)]);
            }
            Intrinsic::FirstBitHigh if scalar == Scalar::Int => {
                // The highest bit that differs from the sign.
                let sign = self.apply(Op::SShr, &[a, &constant(31)]);
                let differing = self.apply(Op::Xor, &[a, &sign]);
                return self.apply(Op::HighestBit, &[&differing]);
            }
            Intrinsic::Abs if scalar.is_float() => Op::FAbs,
            Intrinsic::Abs => Op::Copy,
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
            Intrinsic::CountBits => Op::CountBits,
            Intrinsic::ReverseBits => Op::ReverseBits,
            Intrinsic::FirstBitHigh => Op::HighestBit,
            Intrinsic::FirstBitLow => Op::LowestBit,
        };
        self.apply(op, args)
    }

    /// Combines a vector's components from left to right.
    fn reduce(&mut self, op: Op, vector: &[Component]) -> Value {
        vector[1..].iter().fold(smallvec![vector[0]], |total, &next| self.apply(op, &[&total, &[next]]))
    }
}
