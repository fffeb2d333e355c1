//! What the instructions on subgroups and quads, the derivatives and the atomics stand for.

use hlslsmith_machine::{Atomic, Combine, Exchange, Kind};
use rspirv::spirv::{GroupOperation, Op, Scope};

use super::Result;
use super::binary::{Id, Instruction, enumerant};
use super::module::Module;

/// An instruction that involves other lanes.
#[derive(Clone, Copy)]
pub(super) enum Among {
    /// On each component of the first operand, taken as this kind if it is an integer.
    Each(Exchange, Kind),
    /// A prefix, and then the lane's own value.
    Inclusive(Combine, Kind),
    /// A read from the lane that this operation makes of the lane's own number and the second operand.
    Relative(hlslsmith_ir::Op),
    /// `fwidth`.
    Width { is_fine: bool },
    /// The bit of a ballot that a second operand names, or else the lane's own.
    Bit,
    /// Counts the bits of a ballot: all, those before the lane's own, or those up to it.
    Count(GroupOperation),
    /// The lowest or the highest bit of a ballot.
    Find { is_highest: bool },
}

/// What an arithmetic instruction on a subgroup combines its operands by.
fn combination(op: Op) -> Option<(Combine, Kind)> {
    Some(match op {
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => (Combine::Add, Kind::Uint),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => (Combine::Mul, Kind::Uint),
        Op::GroupNonUniformSMin => (Combine::Min, Kind::Int),
        Op::GroupNonUniformSMax => (Combine::Max, Kind::Int),
        Op::GroupNonUniformUMin | Op::GroupNonUniformFMin => (Combine::Min, Kind::Uint),
        Op::GroupNonUniformUMax | Op::GroupNonUniformFMax => (Combine::Max, Kind::Uint),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => (Combine::And, Kind::Uint),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => (Combine::Or, Kind::Uint),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => (Combine::Xor, Kind::Uint),
        _ => return None,
    })
}

/// `OpGroupNonUniformPartitionEXT`, which began as `NV`.
const PARTITION: u32 = 5296;
/// The group operation `PartitionedExclusiveScanEXT`.
const PARTITIONED_PREFIX: u32 = 8;

impl Among {
    pub(super) fn is(op: Op) -> bool {
        (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformQuadSwap as u32).contains(&(op as u32))
            || (Op::DPdx as u32..=Op::FwidthCoarse as u32).contains(&(op as u32))
            || op == Op::IsHelperInvocationEXT
            || op as u32 == PARTITION
    }

    /// With the operands that are values. The instruction [`is`](Self::is) one.
    pub(super) fn new<'a>(module: &Module, instruction: Instruction<'a>) -> Result<(Self, &'a [Id])> {
        let Instruction { op, operands, .. } = instruction;
        let plain = |exchange| Self::Each(exchange, Kind::Uint);
        let derivative = |is_down, is_fine| plain(Exchange::Derivative { is_down, is_fine });
        let unscoped = match op {
            Op::DPdx | Op::DPdxCoarse => derivative(false, false),
            Op::DPdy | Op::DPdyCoarse => derivative(true, false),
            Op::DPdxFine => derivative(false, true),
            Op::DPdyFine => derivative(true, true),
            Op::Fwidth | Op::FwidthCoarse | Op::FwidthFine => Self::Width { is_fine: op == Op::FwidthFine },
            Op::IsHelperInvocationEXT => plain(Exchange::IsHelper),
            _ if op as u32 == PARTITION => plain(Exchange::Match),
            _ if module.constant(operands[0]) != Some(Scope::Subgroup as u32) => {
                unsupported!("Op{op:?} on another scope than a subgroup")
            }
            _ => return Self::on_subgroup(module, op, &operands[1..]),
        };
        Ok((unscoped, operands))
    }

    fn on_subgroup<'a>(module: &Module, op: Op, operands: &'a [Id]) -> Result<(Self, &'a [Id])> {
        let plain = |exchange| Self::Each(exchange, Kind::Uint);
        let operation = || enumerant(operands[0], GroupOperation::from_u32, "group operation");
        if let Some((combine, kind)) = combination(op) {
            let among = match operation()? {
                GroupOperation::Reduce => Self::Each(Exchange::Reduce(combine), kind),
                GroupOperation::ExclusiveScan => Self::Each(Exchange::Prefix(combine), kind),
                GroupOperation::InclusiveScan => Self::Inclusive(combine, kind),
                other if other as u32 == PARTITIONED_PREFIX => {
                    Self::Each(Exchange::MultiPrefix(combine), kind)
                }
                other => unsupported!("the group operation {other:?}"),
            };
            return Ok((among, &operands[1..]));
        }
        let among = match op {
            Op::GroupNonUniformElect => plain(Exchange::IsFirst),
            Op::GroupNonUniformAll => plain(Exchange::Reduce(Combine::And)),
            Op::GroupNonUniformAny => plain(Exchange::Reduce(Combine::Or)),
            Op::GroupNonUniformAllEqual => plain(Exchange::AllEqual),
            Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => plain(Exchange::ReadAt),
            Op::GroupNonUniformBroadcastFirst => plain(Exchange::ReadFirst),
            Op::GroupNonUniformBallot => plain(Exchange::Ballot),
            Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract => Self::Bit,
            Op::GroupNonUniformBallotBitCount => return Ok((Self::Count(operation()?), &operands[1..])),
            Op::GroupNonUniformBallotFindLSB => Self::Find { is_highest: false },
            Op::GroupNonUniformBallotFindMSB => Self::Find { is_highest: true },
            Op::GroupNonUniformShuffleXor => Self::Relative(hlslsmith_ir::Op::Xor),
            Op::GroupNonUniformShuffleUp => Self::Relative(hlslsmith_ir::Op::Sub),
            Op::GroupNonUniformShuffleDown => Self::Relative(hlslsmith_ir::Op::Add),
            Op::GroupNonUniformQuadBroadcast => plain(Exchange::QuadAt),
            _ => {
                let Some(direction @ 0..3) = module.constant(operands[1]) else {
                    invalid!("Op{op:?} has no constant direction")
                };
                return Ok((plain(Exchange::QuadSwap(direction as u8 + 1)), &operands[..1]));
            }
        };
        Ok((among, operands))
    }
}

/// What an atomic instruction does. One that subtracts adds the negation.
pub(super) fn atomic(op: Op) -> Option<Atomic> {
    Some(match op {
        Op::AtomicIAdd | Op::AtomicISub | Op::AtomicIIncrement | Op::AtomicIDecrement => Atomic::Add,
        Op::AtomicAnd => Atomic::And,
        Op::AtomicOr => Atomic::Or,
        Op::AtomicXor => Atomic::Xor,
        Op::AtomicSMin => Atomic::SMin,
        Op::AtomicSMax => Atomic::SMax,
        Op::AtomicUMin => Atomic::UMin,
        Op::AtomicUMax => Atomic::UMax,
        Op::AtomicExchange => Atomic::Exchange,
        Op::AtomicCompareExchange => Atomic::CompareExchange,
        _ => return None,
    })
}

/// The value and any reference of an atomic instruction, which follow its pointer, its scope and its semantics.
pub(super) fn atomic_operands(instruction: Instruction<'_>) -> &[Id] {
    &instruction.operands[3 + usize::from(instruction.op == Op::AtomicCompareExchange)..]
}
