//! Halves and doubles, and the operations of DXIL on numbers that are not words.

use hlslsmith_dxil::{Cast, Intrinsic, Type, ValueId};
use hlslsmith_ir::{Edges, Op, Widths};
use hlslsmith_machine::Width::{self, Bits16, Bits32, Bits64};
use smallvec::smallvec;

use super::Translator;
use super::integer::{BROKEN, ZERO};
use super::operation::Call;
use crate::Result;
use crate::builder::{Builder, Scalar, Scalars};
use crate::widths::width_of;

/// An integer of fewer bits is kept in a word.
fn width(ty: &Type) -> Width {
    match *ty {
        Type::Float(16) => Bits16,
        Type::Int(64) | Type::Float(64) => Bits64,
        _ => Bits32,
    }
}

impl Builder {
    /// The words of a number.
    pub(super) fn words_of(&mut self, number: Scalar, width: Width) -> Scalars {
        self.regroup(width.max(Bits32), Bits32, &[number])
    }

    /// A word as a number of the type `ty`, where a resource or a varying has 32 bits and the code has fewer.
    pub(super) fn shortened(&mut self, word: Scalar, ty: &Type) -> Scalar {
        match *ty {
            Type::Float(16) => self.resize(Op::FResize, Bits32, Bits16, &[word])[0],
            Type::Int(16) => self.truncated(word, 16),
            _ => word,
        }
    }

    /// The other way.
    pub(super) fn lengthened(&mut self, number: Scalar, ty: &Type, is_unsigned: bool) -> Scalar {
        match *ty {
            Type::Float(16) => self.resize(Op::FResize, Bits16, Bits32, &[number])[0],
            Type::Int(16) if is_unsigned => self.zero_extended(number, 16),
            _ => number,
        }
    }

    /// 16 bits, with zeros above them, as a number of the type `ty`.
    pub(super) fn of_short(&mut self, bits: Scalar, ty: &Type) -> Scalar {
        if *ty == Type::Int(16) { self.truncated(bits, 16) } else { bits }
    }

    fn on_long_integers(&mut self, intrinsic: Intrinsic, words: &[Scalar]) -> Option<Scalars> {
        use Intrinsic::*;
        use hlslsmith_dxil::{Binary, Flags, Predicate};
        let mut each = |op| [words[0], words[1]].map(|word| self.compute_scalar(op, [word]));
        Some(match (intrinsic, words) {
            (Bfrev, [_, _]) => each(Op::ReverseBits).into_iter().rev().collect(),
            (Countbits, [_, _]) => {
                let counts = each(Op::CountBits);
                smallvec![self.compute_scalar(Op::Add, counts)]
            }
            (FirstbitLo, [_, _]) => {
                let places = each(Op::LowestBit);
                smallvec![self.first_found(places)]
            }
            (FirstbitHi | FirstbitSHi, &[low, high]) => {
                let sign = if intrinsic == FirstbitSHi { self.with(Op::SShr, high, 31) } else { ZERO };
                let places = [high, low].map(|word| {
                    let unlike_sign = self.compute_scalar(Op::Xor, [word, sign]);
                    self.first_bit_from_top(unlike_sign)
                });
                smallvec![self.first_found(places)]
            }
            (IMax | IMin | UMax | UMin, &[a, b, c, d]) => {
                let order = match intrinsic {
                    IMax => Predicate::SGt,
                    IMin => Predicate::SLt,
                    UMax => Predicate::UGt,
                    _ => Predicate::ULt,
                };
                let is_first = self.compare_wide(order, [a, b], [c, d]);
                self.compute(Op::Select, &[&[is_first], &[a, b], &[c, d]])
            }
            (IMad | UMad, &[a, b, c, d, e, f]) => {
                let product = self.wide(Binary::Mul, Flags::default(), [a, b], [c, d]);
                self.wide(Binary::Add, Flags::default(), product, [e, f]).into_iter().collect()
            }
            _ => return None,
        })
    }

    /// Of searches in two words. One that finds nothing gives all ones.
    fn first_found(&mut self, [first, second]: [Scalar; 2]) -> Scalar {
        let second = self.with(Op::Or, second, 32);
        self.compute_scalar(Op::UMin, [first, second])
    }

    fn on_short_integers(&mut self, intrinsic: Intrinsic, words: &[Scalar]) -> Option<Scalar> {
        use Intrinsic::*;
        match (intrinsic, words) {
            (Countbits, &[a]) => {
                let bits = self.zero_extended(a, 16);
                self.formula(intrinsic, &[bits])
            }
            // The copies of the sign end up below what is kept.
            (Bfrev, [_]) => self.formula(intrinsic, words).map(|word| self.with(Op::SShr, word, 16)),
            (FirstbitHi | FirstbitSHi, &[a]) => {
                let sign = if intrinsic == FirstbitSHi { self.with(Op::SShr, a, 31) } else { ZERO };
                let unlike_sign = self.compute_scalar(Op::Xor, [a, sign]);
                let raised = self.with(Op::Shl, unlike_sign, 16);
                Some(self.first_bit_from_top(raised))
            }
            (FirstbitLo | IMax | IMin | UMax | UMin, _) => self.formula(intrinsic, words),
            (IMad | UMad, _) => self.formula(intrinsic, words).map(|word| self.truncated(word, 16)),
            _ => None,
        }
    }

    fn on_doubles(&mut self, intrinsic: Intrinsic, words: &[Scalar]) -> Option<Scalars> {
        use Intrinsic::*;
        let doubles = self.regroup(Bits32, Bits64, words);
        let one = [self.number(1f64.to_bits())];
        let mut apply = |op, operands: &[&[Scalar]]| self.operate(op, Bits64, operands);
        let double = match (intrinsic, &doubles.chunks(1).collect::<Vec<_>>()[..]) {
            (SplitDouble, [_]) => return Some(words.into()),
            (LegacyDoubleToFloat | LegacyDoubleToSInt32 | LegacyDoubleToUInt32, &[a]) => {
                let op = match intrinsic {
                    LegacyDoubleToFloat => Op::FResize,
                    LegacyDoubleToSInt32 => Op::FToS,
                    _ => Op::FToU,
                };
                return Some(self.resize(op, Bits64, Bits32, a));
            }
            (FAbs, &[a]) => apply(Op::FAbs, &[a]),
            (FMax, &[a, b]) => apply(Op::FMax, &[a, b]),
            (FMin, &[a, b]) => apply(Op::FMin, &[a, b]),
            (Saturate, &[a]) => {
                let positive = apply(Op::FMax, &[a, &[ZERO]]);
                apply(Op::FMin, &[&positive, &one])
            }
            (FMad | Fma, &[a, b, c]) => {
                let product = apply(Op::FMul, &[a, b]);
                apply(Op::FAdd, &[&product, c])
            }
            _ => return None,
        };
        Some(self.words_of(double[0], Bits64))
    }
}

impl Translator<'_> {
    /// A number as one scalar, with its width.
    pub(super) fn whole(&mut self, id: ValueId) -> Result<(Scalar, Width)> {
        let width = width(self.module.type_of(id));
        if width != Bits64 {
            return Ok((self.word(id)?, width));
        }
        let words: [_; 2] = self.exactly(id)?;
        Ok((self.builder.regroup(Bits32, Bits64, &words)[0], width))
    }

    /// A cast from or to a half or a double.
    pub(super) fn sized_cast(&mut self, cast: Cast, value: ValueId, ty: &Type) -> Result<Scalars> {
        let ((mut number, from), to) = (self.whole(value)?, width(ty));
        let (op, edges) = match cast {
            Cast::FExt | Cast::FTrunc if from != to => (Op::FResize, Edges::TOTAL),
            Cast::SToF => (Op::SToF, Edges::TOTAL),
            Cast::UToF => (Op::UToF, Edges::TOTAL),
            Cast::FToS => (Op::FToS, Edges::at_operands(BROKEN)),
            Cast::FToU => (Op::FToU, Edges::at_operands(BROKEN)),
            _ => unsupported!("this `{cast}`"),
        };
        if let (Cast::UToF, &Type::Int(bits @ ..32)) = (cast, self.module.type_of(value)) {
            number = self.builder.zero_extended(number, bits);
        }
        let result = self.builder.compute_at(op, Widths { from, to }, edges, &[&[number]])[0];
        Ok(match *ty {
            Type::Int(bits @ ..32) => smallvec![self.builder.truncated(result, bits)],
            _ => self.builder.words_of(result, to),
        })
    }

    /// An operation that only computes, if it is one. Halves go through floats, which is the same for one rounding.
    pub(super) fn sized_formula(&mut self, call: Call) -> Result<Option<Scalars>> {
        let Some(&last) = call.arguments.last() else { return Ok(None) };
        let (module, words) = (self.module, self.all_words(call.arguments)?);
        let (ty, builder) = (module.type_of(last), &mut self.builder);
        let is_dot = call.intrinsic == Intrinsic::Dot2AddHalf;
        let mut alike = call.arguments.iter().skip(is_dot.into());
        if !alike.all(|&id| module.type_of(id) == ty) || ty.bits().and_then(width_of).is_none() {
            return Ok(None);
        }
        Ok(match (ty, call.intrinsic, &words[..]) {
            (Type::Int(32), Intrinsic::MakeDouble, _) => Some(words),
            (Type::Float(16), Intrinsic::Dot2AddHalf, &[sum, ref halves @ ..]) => {
                let floats = builder.resize(Op::FResize, Bits16, Bits32, halves);
                builder
                    .formula(Intrinsic::Dot2, &floats)
                    .map(|product| builder.compute(Op::FAdd, &[&[product], &[sum]]))
            }
            (Type::Float(16), Intrinsic::IsNormal, &[half]) => {
                let magnitude = builder.with(Op::And, half, 0x7fff);
                let above_least = builder.with(Op::Sub, magnitude, 0x400);
                Some(smallvec![builder.with(Op::ULt, above_least, 0x7800)])
            }
            (Type::Float(16), ..) => {
                let floats = builder.resize(Op::FResize, Bits16, Bits32, &words);
                let is_half = call.result.is_some_and(|result| module[result] == *ty);
                let to = if is_half { Bits16 } else { Bits32 };
                builder
                    .formula(call.intrinsic, &floats)
                    .map(|result| builder.resize(Op::FResize, Bits32, to, &[result]))
            }
            (Type::Float(64), ..) => builder.on_doubles(call.intrinsic, &words),
            (Type::Int(64), ..) => builder.on_long_integers(call.intrinsic, &words),
            (Type::Int(16), ..) => {
                builder.on_short_integers(call.intrinsic, &words).map(|word| smallvec![word])
            }
            _ => builder.formula(call.intrinsic, &words).map(|word| smallvec![word]),
        })
    }
}
