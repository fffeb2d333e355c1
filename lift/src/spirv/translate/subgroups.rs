//! Instructions on subgroups and quads, derivatives, and the built-ins that say where a lane is.

use hlslsmith_ir::Op;
use hlslsmith_machine::{Combine, Exchange, Format, Kind, Width};
use rspirv::spirv::{BuiltIn, GroupOperation};
use smallvec::smallvec;

use super::Translator;
use crate::builder::{Builder, Scalar, Scalars};
use crate::spirv::Result;
use crate::spirv::binary::Instruction;
use crate::spirv::team::Among;
use crate::spirv::types;
use crate::team::WORD;

/// The components of a built-in that depends on the lane's place among the others, if it is one.
pub(super) fn width_of_seat(builtin: BuiltIn) -> Option<usize> {
    use BuiltIn::*;
    match builtin {
        SubgroupSize | SubgroupLocalInvocationId | HelperInvocation => Some(1),
        SubgroupEqMask | SubgroupLtMask | SubgroupLeMask | SubgroupGeMask | SubgroupGtMask => Some(4),
        _ => None,
    }
}

impl Translator<'_> {
    pub(super) fn among_lanes(&mut self, instruction: Instruction) -> Result<Scalars> {
        let (among, operands) = Among::new(self.module, instruction)?;
        let Some(&first) = operands.first() else {
            let Among::Each(exchange, _) = among else { unreachable!("it has been validated") };
            return Ok(self.builder.exchange(exchange, WORD, &[]));
        };
        let rest = match (among, operands.get(1)) {
            (Among::Each(Exchange::MultiPrefix(_), _), Some(&set)) => self.values.data(set)?.into(),
            (_, Some(&lane)) => smallvec![self.index(lane)?],
            (_, None) => Scalars::new(),
        };
        let shape = self.module.types.shape(self.module.definition(first)?.ty);
        let (is_float, width) =
            (shape.is_some_and(|it| it.kind == types::Kind::Float), self.module.bits(first));
        let format = |kind| width.of(if is_float { Kind::Float } else { kind });
        let (values, builder) = (self.values.data(first)?, &mut self.builder);
        Ok(match among {
            Among::Each(exchange, kind) => {
                let results = builder.exchange_each(exchange, format(kind), values, &rest);
                if exchange.keeps_format() {
                    return Ok(results);
                }
                // Lanes are alike if they are in all components.
                let mut each = results.chunks(exchange.results()).map(Scalars::from);
                let first = each.next().unwrap_or_default();
                each.fold(first, |all, own| builder.compute(Op::And, &[&all, &own]))
            }
            Among::Inclusive(combine, kind) => {
                let before = builder.exchange_each(Exchange::Prefix(combine), format(kind), values, &[]);
                let width = if matches!(shape, Some(types::Shape { kind: types::Kind::Bool, .. })) {
                    Width::Bits32
                } else {
                    width
                };
                builder.operate(operation(combine, format(kind)), width, &[&before, values])
            }
            Among::Relative(op) => {
                let own = builder.ask(Exchange::LaneIndex);
                let lane = builder.compute_scalar(op, [own, rest[0]]);
                builder.exchange_each(Exchange::ReadAt, format(Kind::Uint), values, &[lane])
            }
            Among::Width { is_fine } => {
                let [across, down] = [false, true].map(|is_down| {
                    let slopes = builder.exchange_each(
                        Exchange::Derivative { is_down, is_fine },
                        format(Kind::Float),
                        values,
                        &[],
                    );
                    builder.operate(Op::FAbs, width, &[&slopes])
                });
                builder.operate(Op::FAdd, width, &[&across, &down])
            }
            Among::Bit => {
                let lane = rest.first().copied().unwrap_or_else(|| builder.ask(Exchange::LaneIndex));
                let own = builder.lanes_between(lane, 0, 1);
                let bits = builder.compute(Op::And, &[values, &own]);
                let any = builder.fold(Op::Or, &bits);
                smallvec![builder.with(Op::Ne, any, 0)]
            }
            Among::Count(operation) => {
                let end = match operation {
                    GroupOperation::Reduce => builder.ask(Exchange::LaneCount),
                    GroupOperation::ExclusiveScan => builder.ask(Exchange::LaneIndex),
                    GroupOperation::InclusiveScan => {
                        let own = builder.ask(Exchange::LaneIndex);
                        builder.with(Op::Add, own, 1)
                    }
                    other => invalid!("{instruction} cannot take {other:?}"),
                };
                let wanted = builder.lanes_below(end);
                let bits = builder.compute(Op::And, &[values, &wanted]);
                let counts = builder.compute(Op::CountBits, &[&bits]);
                smallvec![builder.fold(Op::Add, &counts)]
            }
            Among::Find { is_highest } => smallvec![builder.find_lane(values, is_highest)],
        })
    }
}

fn operation(combine: Combine, format: Format) -> Op {
    let by_kind = |uint, int, float| [uint, int, float][format.kind as usize];
    match combine {
        Combine::Add => by_kind(Op::Add, Op::Add, Op::FAdd),
        Combine::Mul => by_kind(Op::Mul, Op::Mul, Op::FMul),
        Combine::Min => by_kind(Op::UMin, Op::SMin, Op::FMin),
        Combine::Max => by_kind(Op::UMax, Op::SMax, Op::FMax),
        Combine::And => Op::And,
        Combine::Or => Op::Or,
        Combine::Xor => Op::Xor,
    }
}

impl Builder {
    fn ask(&mut self, exchange: Exchange) -> Scalar {
        self.exchange(exchange, WORD, &[])[0]
    }

    /// The value of a built-in that has a [`width_of_seat`].
    pub(super) fn seat(&mut self, builtin: BuiltIn) -> Scalars {
        match builtin {
            BuiltIn::SubgroupSize => return smallvec![self.ask(Exchange::LaneCount)],
            BuiltIn::HelperInvocation => return smallvec![self.ask(Exchange::IsHelper)],
            _ => {}
        }
        let own = self.ask(Exchange::LaneIndex);
        let next = self.with(Op::Add, own, 1);
        match builtin {
            BuiltIn::SubgroupEqMask => self.lanes_between(own, 0, 1),
            BuiltIn::SubgroupLtMask => self.lanes_below(own),
            BuiltIn::SubgroupLeMask => self.lanes_below(next),
            BuiltIn::SubgroupGeMask | BuiltIn::SubgroupGtMask => {
                let count = self.ask(Exchange::LaneCount);
                let (all, lower) = (
                    self.lanes_below(count),
                    self.lanes_below(if builtin == BuiltIn::SubgroupGeMask { own } else { next }),
                );
                self.compute(Op::Xor, &[&all, &lower])
            }
            _ => smallvec![own],
        }
    }

    /// A ballot of the lanes before `end`.
    fn lanes_below(&mut self, end: Scalar) -> Scalars {
        let [zero, one, full] = [0, 1, 32].map(|word| [Scalar::Constant(word)]);
        let counts = self.compute(Op::Sub, &[&[end], &[0, 32, 64, 96].map(Scalar::Constant)]);
        let counts = self.compute(Op::SMax, &[&counts, &zero]);
        let (next, is_full) =
            (self.compute(Op::Shl, &[&one, &counts]), self.compute(Op::UGe, &[&counts, &full]));
        let lower = self.compute(Op::Sub, &[&next, &one]);
        self.compute(Op::Or, &[&lower, &is_full])
    }

    /// A ballot of the lanes that are from `start` to before `end` lanes after `lane`.
    fn lanes_between(&mut self, lane: Scalar, start: u32, end: u32) -> Scalars {
        let [start, end] = [start, end].map(|further| {
            let bound = self.with(Op::Add, lane, further);
            self.lanes_below(bound)
        });
        self.compute(Op::Xor, &[&start, &end])
    }

    /// Unset if the ballot has no lane of the wave.
    fn find_lane(&mut self, ballot: &[Scalar], is_highest: bool) -> Scalar {
        let count = self.ask(Exchange::LaneCount);
        let all = self.lanes_below(count);
        let words = self.compute(Op::And, &[ballot, &all]);
        let order = if is_highest { [0, 1, 2, 3] } else { [3, 2, 1, 0] };
        order.into_iter().fold(Scalar::Unset, |otherwise, index| {
            let bit =
                self.compute_scalar(if is_highest { Op::HighestBit } else { Op::LowestBit }, [words[index]]);
            let lane = self.with(Op::Add, bit, 32 * index as u32);
            self.compute_scalar(Op::Select, [words[index], lane, otherwise])
        })
    }
}
