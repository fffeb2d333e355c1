//! Operations on waves and quads, derivatives and barriers.

use hlslsmith_dxil::{Intrinsic, Type, ValueId};
use hlslsmith_ir::{Op, Stmt};
use hlslsmith_machine::{Barrier, Combine, Exchange, Kind, Width};

use super::Translator;
use super::operation::Call;
use crate::Result;
use crate::builder::{Scalar, Scalars};
use crate::team::WORD;

const ARITHMETIC: [Combine; 4] = [Combine::Add, Combine::Mul, Combine::Min, Combine::Max];
const BITWISE: [Combine; 3] = [Combine::And, Combine::Or, Combine::Xor];
const IN_SETS: [Combine; 5] = [Combine::Add, Combine::And, Combine::Or, Combine::Xor, Combine::Mul];

impl Translator<'_> {
    /// The result of a call, if it involves other lanes.
    pub(super) fn teamwork(&mut self, call: Call) -> Result<Option<Scalars>> {
        use Intrinsic::*;
        let derivative = |is_down, is_fine| Exchange::Derivative { is_down, is_fine };
        let exchange = match call.intrinsic {
            Barrier => return self.barrier(call).map(Some),
            IsHelperLane => Exchange::IsHelper,
            WaveIsFirstLane => Exchange::IsFirst,
            WaveGetLaneIndex => Exchange::LaneIndex,
            WaveGetLaneCount => Exchange::LaneCount,
            WaveAnyTrue => Exchange::Reduce(Combine::Or),
            WaveAllTrue => Exchange::Reduce(Combine::And),
            WaveActiveAllEqual => Exchange::AllEqual,
            WaveActiveBallot => Exchange::Ballot,
            WaveMatch => Exchange::Match,
            WaveReadLaneAt => Exchange::ReadAt,
            WaveReadLaneFirst => Exchange::ReadFirst,
            WaveActiveOp => Exchange::Reduce(self.chosen(call, 1, &ARITHMETIC)?),
            WaveActiveBit => Exchange::Reduce(self.chosen(call, 1, &BITWISE)?),
            WavePrefixOp => Exchange::Prefix(self.chosen(call, 1, &ARITHMETIC)?),
            WaveMultiPrefixOp => Exchange::MultiPrefix(self.chosen(call, 5, &IN_SETS)?),
            WaveAllBitCount => Exchange::Reduce(Combine::Add),
            WavePrefixBitCount => Exchange::Prefix(Combine::Add),
            WaveMultiPrefixBitCount => Exchange::MultiPrefix(Combine::Add),
            QuadReadLaneAt => Exchange::QuadAt,
            QuadOp => Exchange::QuadSwap(self.chosen(call, 1, &[1, 2, 3])?),
            DerivCoarseX => derivative(false, false),
            DerivCoarseY => derivative(true, false),
            DerivFineX => derivative(false, true),
            DerivFineY => derivative(true, true),
            _ => return Ok(None),
        };
        if exchange.operands() == 0 {
            return Ok(Some(self.builder.exchange(exchange, WORD, &[])));
        }
        let (ty, (mut value, width)) = (self.module.type_of(call.at(0)?), self.bits_of(call.at(0)?)?);
        if matches!(call.intrinsic, WaveAllBitCount | WavePrefixBitCount | WaveMultiPrefixBitCount) {
            value = self.builder.with(Op::And, value, 1);
        }
        let kind = match ty {
            Type::Float(_) => Kind::Float,
            _ if matches!(call.intrinsic, WaveActiveOp | WavePrefixOp) => {
                self.chosen(call, 2, &[Kind::Int, Kind::Uint])?
            }
            _ => Kind::Uint,
        };
        let rest: Scalars =
            (1..exchange.operands()).map(|index| self.word(call.at(index)?)).collect::<Result<_>>()?;
        let results = self.builder.exchange_each(exchange, width.of(kind), &[value], &rest);
        if !exchange.keeps_format() {
            return Ok(Some(results));
        }
        let number = self.builder.of_short(results[0], ty);
        Ok(Some(self.builder.words_of(number, width)))
    }

    /// A number as one scalar, with zeros above its own bits. A truth stays a whole word.
    fn bits_of(&mut self, id: ValueId) -> Result<(Scalar, Width)> {
        Ok(match *self.module.type_of(id) {
            Type::Int(16) => {
                let word = self.word(id)?;
                (self.builder.zero_extended(word, 16), Width::Bits16)
            }
            Type::Int(64) => {
                let words: [_; 2] = self.exactly(id)?;
                (self.builder.regroup(Width::Bits32, Width::Bits64, &words)[0], Width::Bits64)
            }
            Type::Int(1 | 32) => (self.word(id)?, Width::Bits32),
            Type::Float(_) => self.whole(id)?,
            _ => unsupported!("an operation among lanes on this type"),
        })
    }

    /// What a constant argument picks from `choices`.
    pub(super) fn chosen<T: Copy>(&self, call: Call, index: usize, choices: &[T]) -> Result<T> {
        let Some(&choice) = choices.get(self.literal(call, index)? as usize) else {
            invalid!("{} has no such kind", call.intrinsic)
        };
        Ok(choice)
    }

    fn barrier(&mut self, call: Call) -> Result<Scalars> {
        let mode = self.literal(call, 0)?;
        let barrier =
            Barrier { waits: mode & 1 != 0, orders_resources: mode & 6 != 0, orders_shared: mode & 8 != 0 };
        self.builder.push(Stmt::Barrier(barrier));
        Ok(Scalars::new())
    }
}
