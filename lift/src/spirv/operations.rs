//! The arithmetic instructions: for each, its types and its meaning as a formula of IR operations.
//!
//! A Boolean is all ones or zero. An operation is total unless its row names what follows at its edge.
//! Where GLSL.std.450 has no result outside a function's domain, as for the root of a negative, the formula gives a NaN.

use std::f32::consts::{LN_2, LOG2_E, PI};

use hlslsmith_ir as ir;
use rspirv::spirv::{GlslStd450Op, Op};

use super::binary::Id;
use super::bytes::Repacking;
use super::types::Kind;
use crate::builder::{Builder, Scalar, Scalars};

pub(super) struct Operation {
    pub(super) operands: &'static [Form],
    pub(super) result: Form,
    /// The form of the second formula, unless that has the type of the first.
    pub(super) second: Option<Form>,
    /// Two give the members of a struct, unless an operand is [`Form::Out`].
    pub(super) formulas: &'static [Formula],
}

/// The types that an operand or a result may have.
#[derive(Clone, Copy)]
pub(super) enum Form {
    /// A scalar or a vector. All in one instruction are equally wide.
    Each(Kind),
    /// A scalar.
    One(Kind),
    /// A vector of this width.
    Vector(Kind, u8),
    /// A pointer. It is last, and receives the second formula.
    Out,
}

pub(super) enum Formula {
    Operand(usize),
    /// With copies of its sign in a longer integer.
    Word(u32),
    Float(f32),
    /// Works on each component, and repeats a scalar to match a vector.
    Apply(ir::Op, ir::Fallout, &'static [Formula]),
    /// The second formula, with this fallout where the first holds.
    Where(ir::Fallout, &'static Formula, &'static Formula),
    /// Combines the components into one.
    Fold(ir::Op, &'static Formula),
    /// Moves each component down one place, and the first to the end.
    Rotate(&'static Formula),
    /// What other formats have too. It takes all the operands.
    Call(fn(&mut Builder, &[&[Scalar]]) -> Scalars),
}

const BOOL: Form = Form::Each(Kind::Bool);
const INT: Form = Form::Each(Kind::Int);
const FLOAT: Form = Form::Each(Kind::Float);
const ONE_BOOL: Form = Form::One(Kind::Bool);
const ONE_INT: Form = Form::One(Kind::Int);
const ONE_FLOAT: Form = Form::One(Kind::Float);
const TWO_FLOATS: Form = Form::Vector(Kind::Float, 2);
const FOUR_INTS: Form = Form::Vector(Kind::Int, 4);
const OUT: Form = Form::Out;

const A: Formula = Formula::Operand(0);
const B: Formula = Formula::Operand(1);
const C: Formula = Formula::Operand(2);
const D: Formula = Formula::Operand(3);
const ONES: Formula = Formula::Word(u32::MAX);

/// A formula in prefix form. Integers are bare and floats are in brackets: `(FAdd (UToF 1) [0.5])`.
///
/// `(edge Poison Shl A B)` is poison at the operation's edge, and `(where Poison X Y)` is `Y`, but poison where `X`.
macro_rules! formula {
    ((fold $op:ident $vector:tt)) => { Formula::Fold(ir::Op::$op, &formula!($vector)) };
    ((call $function:expr)) => { Formula::Call($function) };
    ((rotate $vector:tt)) => { Formula::Rotate(&formula!($vector)) };
    ((where $fallout:ident $condition:tt $value:tt)) => {
        Formula::Where(ir::Fallout::$fallout, &formula!($condition), &formula!($value))
    };
    ((edge $fallout:ident $op:ident $($operand:tt)*)) => {
        Formula::Apply(ir::Op::$op, ir::Fallout::$fallout, &[$(formula!($operand)),*])
    };
    (($op:ident $($operand:tt)*)) => { formula!((edge Defined $op $($operand)*)) };
    ([$float:expr]) => { Formula::Float($float) };
    ($word:literal) => { Formula::Word($word) };
    ($name:ident) => { $name };
}

/// Looks `$op` up in rows of the form `Name(OPERANDS) -> RESULT = formula;`.
macro_rules! table {
    ($op:ident: $set:ident; $($($name:ident)|+ ($($operand:ident),*) -> $result:ident $(, $second:ident)? = $($formula:tt),+;)*) => {
        match $op {
            $($($set::$name)|+ => Some(const {
                let second = [$(Some($second),)? None][0];
                Operation { operands: &[$($operand),*], result: $result, second, formulas: &[$(formula!($formula)),+] }
            }),)*
            #[allow(unreachable_patterns)]
            _ => None,
        }
    };
}

const DIFFERENCE: Formula = formula!((FAdd A (FNeg B)));
const LESS_OR_GREATER: Formula = formula!((Or (FLt A B) (FLt B A)));
const HAS_NAN: Formula = formula!((Or (FNe A A) (FNe B B)));
const EXPONENT: Formula = formula!((And (FNe A [0.0]) (Sub (And (UShr A 23) 0xff) 126)));
const SIGNIFICAND: Formula = formula!((Select (FNe A [0.0]) (Or (And A 0x807f_ffff) 0x3f00_0000) A));
const CLAMPED: Formula = formula!((where Poison (FLt C B) (FMin (FMax A B) C)));
const LENGTH: Formula = formula!((Sqrt (fold FAdd (FMul A A))));
const DOT: Formula = formula!((fold FAdd (FMul A B)));
const EXP: Formula = formula!((Exp2 (FMul A [LOG2_E])));
const EXP_OF_NEGATED: Formula = formula!((Exp2 (FMul A [-LOG2_E])));
/// The squared cosine of the refracted ray's angle, for the ratio `C`.
const REFRACTION: Formula = formula!((FAdd [1.0] (FMul (FMul C C) (FAdd (FMul DOT DOT) [-1.0]))));
const RAMP: Formula = formula!((FMin (FMax (FDiv (FAdd C (FNeg A)) (FAdd B (FNeg A))) [0.0]) [1.0]));
/// The `C` bits of `A` from bit `B` up, moved to the top.
const FIELD_AT_TOP: Formula = formula!((Shl A (Sub (Sub 32 C) B)));
/// `D` ones from bit `C` up.
const FIELD_MASK: Formula = formula!((Shl (UShr ONES (Sub 32 D)) C));
const INSERTED: Formula = formula!((Or (And A (Not FIELD_MASK)) (And (Shl B C) FIELD_MASK)));
/// A bit field must end within the word.
const EXTRACTS_TOO_FAR: Formula = formula!((ULt 32 (UMax (UMax B C) (Add B C))));
const INSERTS_TOO_FAR: Formula = formula!((ULt 32 (UMax (UMax C D) (Add C D))));

impl Formula {
    /// Whether it gives Booleans, provided that no operand is one.
    pub(super) fn is_test(&self) -> bool {
        use ir::Op::*;
        match self {
            Self::Apply(Eq | Ne | ULt | UGe | SLt | SGe | FEq | FNe | FLt | FGe, ..) => true,
            Self::Apply(Not | And | Or, _, operands) => operands.iter().all(Self::is_test),
            _ => false,
        }
    }

    /// Whether it holds only for 32 bits.
    pub(super) fn needs_words(&self) -> bool {
        match self {
            Self::Operand(_) | Self::Float(_) | Self::Word(0 | 1 | u32::MAX) => false,
            Self::Word(_) | Self::Call(_) => true,
            Self::Apply(_, _, operands) => operands.iter().any(Self::needs_words),
            Self::Where(_, condition, value) => condition.needs_words() || value.needs_words(),
            Self::Fold(_, vector) | Self::Rotate(vector) => vector.needs_words(),
        }
    }
}

impl Operation {
    /// The operands that are values, and the pointer if there is one.
    pub(super) fn split<'a>(&self, operands: &'a [Id]) -> (&'a [Id], Option<Id>) {
        match (self.operands, operands) {
            ([.., Form::Out], [values @ .., pointer]) => (values, Some(*pointer)),
            _ => (operands, None),
        }
    }

    pub(super) fn core(op: Op) -> Option<Self> {
        table! { op: Op;
            SNegate(INT) -> INT = (Neg A);
            IAdd(INT, INT) -> INT = (Add A B);
            ISub(INT, INT) -> INT = (Sub A B);
            IMul(INT, INT) -> INT = (Mul A B);
            UDiv(INT, INT) -> INT = (edge Undefined UDiv A B);
            SDiv(INT, INT) -> INT = (edge Undefined SDiv A B);
            UMod(INT, INT) -> INT = (edge Undefined URem A B);
            SRem(INT, INT) -> INT = (edge Undefined SRem A B);
            SMod(INT, INT) -> INT = (edge Undefined SMod A B);
            IAddCarry(INT, INT) -> INT = (Add A B), (And (ULt (Not A) B) 1);
            ISubBorrow(INT, INT) -> INT = (Sub A B), (And (ULt A B) 1);
            UMulExtended(INT, INT) -> INT = (Mul A B), (UMulHigh A B);
            SMulExtended(INT, INT) -> INT = (Mul A B), (SMulHigh A B);
            SDot | UDot | SUDot(INT, INT) -> ONE_INT = (fold Add (Mul A B));

            Not(INT) -> INT = (Not A);
            BitwiseAnd(INT, INT) -> INT = (And A B);
            BitwiseOr(INT, INT) -> INT = (Or A B);
            BitwiseXor(INT, INT) -> INT = (Xor A B);
            ShiftLeftLogical(INT, INT) -> INT = (edge Poison Shl A B);
            ShiftRightLogical(INT, INT) -> INT = (edge Poison UShr A B);
            ShiftRightArithmetic(INT, INT) -> INT = (edge Poison SShr A B);
            BitCount(INT) -> INT = (CountBits A);
            BitReverse(INT) -> INT = (ReverseBits A);
            BitFieldUExtract(INT, ONE_INT, ONE_INT) -> INT =
                (where Poison EXTRACTS_TOO_FAR (And (Ne C 0) (UShr FIELD_AT_TOP (Sub 32 C))));
            BitFieldSExtract(INT, ONE_INT, ONE_INT) -> INT =
                (where Poison EXTRACTS_TOO_FAR (And (Ne C 0) (SShr FIELD_AT_TOP (Sub 32 C))));
            BitFieldInsert(INT, INT, ONE_INT, ONE_INT) -> INT = (where Poison INSERTS_TOO_FAR (Select D INSERTED A));

            LogicalNot(BOOL) -> BOOL = (Not A);
            LogicalAnd(BOOL, BOOL) -> BOOL = (And A B);
            LogicalOr(BOOL, BOOL) -> BOOL = (Or A B);
            LogicalEqual(BOOL, BOOL) -> BOOL = (Eq A B);
            LogicalNotEqual(BOOL, BOOL) -> BOOL = (Ne A B);
            Any(BOOL) -> ONE_BOOL = (fold Or A);
            All(BOOL) -> ONE_BOOL = (fold And A);

            IEqual(INT, INT) -> BOOL = (Eq A B);
            INotEqual(INT, INT) -> BOOL = (Ne A B);
            ULessThan(INT, INT) -> BOOL = (ULt A B);
            UGreaterThan(INT, INT) -> BOOL = (ULt B A);
            ULessThanEqual(INT, INT) -> BOOL = (UGe B A);
            UGreaterThanEqual(INT, INT) -> BOOL = (UGe A B);
            SLessThan(INT, INT) -> BOOL = (SLt A B);
            SGreaterThan(INT, INT) -> BOOL = (SLt B A);
            SLessThanEqual(INT, INT) -> BOOL = (SGe B A);
            SGreaterThanEqual(INT, INT) -> BOOL = (SGe A B);

            FOrdEqual(FLOAT, FLOAT) -> BOOL = (FEq A B);
            FOrdNotEqual(FLOAT, FLOAT) -> BOOL = LESS_OR_GREATER;
            FOrdLessThan(FLOAT, FLOAT) -> BOOL = (FLt A B);
            FOrdGreaterThan(FLOAT, FLOAT) -> BOOL = (FLt B A);
            FOrdLessThanEqual(FLOAT, FLOAT) -> BOOL = (FGe B A);
            FOrdGreaterThanEqual(FLOAT, FLOAT) -> BOOL = (FGe A B);
            FUnordEqual(FLOAT, FLOAT) -> BOOL = (Not LESS_OR_GREATER);
            FUnordNotEqual(FLOAT, FLOAT) -> BOOL = (FNe A B);
            FUnordLessThan(FLOAT, FLOAT) -> BOOL = (Not (FGe A B));
            FUnordGreaterThan(FLOAT, FLOAT) -> BOOL = (Not (FGe B A));
            FUnordLessThanEqual(FLOAT, FLOAT) -> BOOL = (Not (FLt B A));
            FUnordGreaterThanEqual(FLOAT, FLOAT) -> BOOL = (Not (FLt A B));
            IsNan(FLOAT) -> BOOL = (FNe A A);
            IsInf(FLOAT) -> BOOL = (FEq (FAbs A) [f32::INFINITY]);

            UConvert(INT) -> INT = (UResize A);
            SConvert(INT) -> INT = (SResize A);
            FConvert(FLOAT) -> FLOAT = (FResize A);
            ConvertSToF(INT) -> FLOAT = (SToF A);
            ConvertUToF(INT) -> FLOAT = (UToF A);
            ConvertFToS(FLOAT) -> INT = (edge Undefined FToS A);
            ConvertFToU(FLOAT) -> INT = (edge Undefined FToU A);

            FNegate(FLOAT) -> FLOAT = (FNeg A);
            FAdd(FLOAT, FLOAT) -> FLOAT = (FAdd A B);
            FSub(FLOAT, FLOAT) -> FLOAT = DIFFERENCE;
            FMul(FLOAT, FLOAT) -> FLOAT = (FMul A B);
            FDiv(FLOAT, FLOAT) -> FLOAT = (FDiv A B);
            FRem(FLOAT, FLOAT) -> FLOAT = (FAdd A (FNeg (FMul B (Trunc (FDiv A B)))));
            FMod(FLOAT, FLOAT) -> FLOAT = (FAdd A (FNeg (FMul B (Floor (FDiv A B)))));
            VectorTimesScalar(FLOAT, ONE_FLOAT) -> FLOAT = (FMul A B);
            Dot(FLOAT, FLOAT) -> ONE_FLOAT = DOT;
        }
    }

    /// The dot products of four bytes in a word.
    pub(super) fn packed(op: Op) -> Option<Self> {
        table! { op: Op;
            UDot(ONE_INT, ONE_INT) -> ONE_INT = (call |code, x| code.dot_of_bytes([(x[0][0], false), (x[1][0], false)]));
            SDot(ONE_INT, ONE_INT) -> ONE_INT = (call |code, x| code.dot_of_bytes([(x[0][0], true), (x[1][0], true)]));
            SUDot(ONE_INT, ONE_INT) -> ONE_INT = (call |code, x| code.dot_of_bytes([(x[0][0], true), (x[1][0], false)]));
        }
    }

    pub(super) fn repacking(op: Repacking) -> Option<Self> {
        table! { op: Repacking;
            Pack(FOUR_INTS) -> ONE_INT = (call |code, x| Scalars::from_elem(code.pack_bytes(x[0]), 1));
            UnpackUnsigned(ONE_INT) -> FOUR_INTS = (call |code, x| code.unpack_bytes(x[0][0], false));
            UnpackSigned(ONE_INT) -> FOUR_INTS = (call |code, x| code.unpack_bytes(x[0][0], true));
        }
    }

    pub(super) fn glsl(op: GlslStd450Op) -> Option<Self> {
        table! { op: GlslStd450Op;
            SAbs(INT) -> INT = (SMax A (Neg A));
            SSign(INT) -> INT = (SMin (SMax A ONES) 1);
            UMin(INT, INT) -> INT = (UMin A B);
            UMax(INT, INT) -> INT = (UMax A B);
            SMin(INT, INT) -> INT = (SMin A B);
            SMax(INT, INT) -> INT = (SMax A B);
            UClamp(INT, INT, INT) -> INT = (where Poison (ULt C B) (UMin (UMax A B) C));
            SClamp(INT, INT, INT) -> INT = (where Poison (SLt C B) (SMin (SMax A B) C));
            FindILsb(INT) -> INT = (LowestBit A);
            FindUMsb(INT) -> INT = (HighestBit A);
            FindSMsb(INT) -> INT = (HighestBit (Xor A (SShr A 31)));

            FAbs(FLOAT) -> FLOAT = (FAbs A);
            FSign(FLOAT) -> FLOAT = (Select (FLt A [0.0]) [-1.0] (Select (FLt [0.0] A) [1.0] [0.0]));
            Floor(FLOAT) -> FLOAT = (Floor A);
            Ceil(FLOAT) -> FLOAT = (Ceil A);
            Trunc(FLOAT) -> FLOAT = (Trunc A);
            Round(FLOAT) -> FLOAT = (edge Loose Round A);
            RoundEven(FLOAT) -> FLOAT = (Round A);
            Fract(FLOAT) -> FLOAT = (Frac A);
            Modf(FLOAT, OUT) -> FLOAT = (FAdd A (FNeg (Trunc A))), (Trunc A);
            ModfStruct(FLOAT) -> FLOAT = (FAdd A (FNeg (Trunc A))), (Trunc A);
            NMin(FLOAT, FLOAT) -> FLOAT = (FMin A B);
            NMax(FLOAT, FLOAT) -> FLOAT = (FMax A B);
            NClamp(FLOAT, FLOAT, FLOAT) -> FLOAT = CLAMPED;
            // With a NaN, these may give either operand.
            FMin(FLOAT, FLOAT) -> FLOAT = (where Loose HAS_NAN (FMin A B));
            FMax(FLOAT, FLOAT) -> FLOAT = (where Loose HAS_NAN (FMax A B));
            FClamp(FLOAT, FLOAT, FLOAT) -> FLOAT = (where Loose (Or HAS_NAN (FNe C C)) CLAMPED);
            Fma(FLOAT, FLOAT, FLOAT) -> FLOAT = (FAdd (FMul A B) C);
            // In the form of HLSL's `lerp`, so that it never rounds where the source does not.
            FMix(FLOAT, FLOAT, FLOAT) -> FLOAT = (FAdd A (FMul C (FAdd B (FNeg A))));
            Step(FLOAT, FLOAT) -> FLOAT = (Select (FLt B A) [0.0] [1.0]);
            SmoothStep(FLOAT, FLOAT, FLOAT) -> FLOAT =
                (where Loose (FGe A B) (FMul (FMul RAMP RAMP) (FAdd [3.0] (FMul [-2.0] RAMP))));

            Ldexp(FLOAT, INT) -> FLOAT = (FMul A (Exp2 (SToF B)));
            Frexp(FLOAT, OUT) -> FLOAT, INT = SIGNIFICAND, EXPONENT;
            FrexpStruct(FLOAT) -> FLOAT, INT = SIGNIFICAND, EXPONENT;
            PackHalf2x16(TWO_FLOATS) -> ONE_INT = (call |code, x| code.pack_halves(x[0]));
            UnpackHalf2x16(ONE_INT) -> TWO_FLOATS = (call |code, x| code.unpack_halves(x[0]));

            Sqrt(FLOAT) -> FLOAT = (Sqrt A);
            InverseSqrt(FLOAT) -> FLOAT = (FDiv [1.0] (Sqrt A));
            Exp2(FLOAT) -> FLOAT = (Exp2 A);
            Log2(FLOAT) -> FLOAT = (Log2 A);
            Exp(FLOAT) -> FLOAT = EXP;
            Log(FLOAT) -> FLOAT = (FMul (Log2 A) [LN_2]);
            Pow(FLOAT, FLOAT) -> FLOAT = (Exp2 (FMul B (Log2 A)));
            Sin(FLOAT) -> FLOAT = (Sin A);
            Cos(FLOAT) -> FLOAT = (Cos A);
            Tan(FLOAT) -> FLOAT = (FDiv (Sin A) (Cos A));
            Asin(FLOAT) -> FLOAT = (call |code, x| code.arcsine(x[0]));
            Acos(FLOAT) -> FLOAT = (call |code, x| code.arccosine(x[0]));
            Atan(FLOAT) -> FLOAT = (call |code, x| code.arctangent(x[0]));
            Atan2(FLOAT, FLOAT) -> FLOAT = (call |code, x| code.angle_of(x[0], x[1]));
            Sinh(FLOAT) -> FLOAT = (FMul (FAdd EXP (FNeg EXP_OF_NEGATED)) [0.5]);
            Cosh(FLOAT) -> FLOAT = (FMul (FAdd EXP EXP_OF_NEGATED) [0.5]);
            Tanh(FLOAT) -> FLOAT = (FDiv (FAdd EXP (FNeg EXP_OF_NEGATED)) (FAdd EXP EXP_OF_NEGATED));
            Radians(FLOAT) -> FLOAT = (FMul A [PI / 180.0]);
            Degrees(FLOAT) -> FLOAT = (FMul A [180.0 / PI]);

            Length(FLOAT) -> ONE_FLOAT = LENGTH;
            Distance(FLOAT, FLOAT) -> ONE_FLOAT = (Sqrt (fold FAdd (FMul DIFFERENCE DIFFERENCE)));
            Normalize(FLOAT) -> FLOAT = (FDiv A LENGTH);
            Cross(FLOAT, FLOAT) -> FLOAT = (rotate (FAdd (FMul A (rotate B)) (FNeg (FMul (rotate A) B))));
            FaceForward(FLOAT, FLOAT, FLOAT) -> FLOAT = (Select (FLt (fold FAdd (FMul B C)) [0.0]) A (FNeg A));
            Reflect(FLOAT, FLOAT) -> FLOAT = (FAdd A (FMul (FMul [-2.0] DOT) B));
            Refract(FLOAT, FLOAT, ONE_FLOAT) -> FLOAT = (Select (FLt REFRACTION [0.0]) [0.0]
                (FAdd (FMul C A) (FNeg (FMul (FAdd (FMul C DOT) (Sqrt REFRACTION)) B))));
        }
    }
}
