//! Instructions. A block is named by its place in its function.

use crate::ValueId;

#[derive(Clone, Debug)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub result: Option<ValueId>,
    pub operation: Operation,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Binary(Binary, Flags, [ValueId; 2]),
    Compare(Predicate, Flags, [ValueId; 2]),
    Cast(Cast, ValueId),
    /// The condition comes first.
    Select([ValueId; 3]),
    /// `getelementptr`.
    Address {
        inbounds: bool,
        base: ValueId,
        indices: Vec<ValueId>,
    },
    /// `extractvalue`.
    Extract {
        aggregate: ValueId,
        index: u32,
    },
    /// Each value with the block that it comes from.
    Phi(Vec<(ValueId, usize)>),
    Alloca,
    Load(ValueId),
    Store {
        pointer: ValueId,
        value: ValueId,
    },
    /// `atomicrmw`.
    Change {
        change: Change,
        pointer: ValueId,
        value: ValueId,
    },
    /// `cmpxchg` of a pointer, a value to compare with and a new one. It gives the old value, and whether that was equal.
    CompareExchange([ValueId; 3]),
    Call {
        callee: ValueId,
        arguments: Vec<ValueId>,
    },
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Return(Option<ValueId>),
    Jump(usize),
    Branch { condition: ValueId, then: usize, otherwise: usize },
    Switch { selector: ValueId, default: usize, cases: Vec<(u64, usize)> },
    Unreachable,
}

/// What an instruction promises of its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub no_unsigned_wrap: bool,
    pub no_signed_wrap: bool,
    /// No set bit is shifted out, or no remainder is left.
    pub exact: bool,
    /// It is not `precise`. DXC sets all of LLVM's fast-math flags or none.
    pub fast: bool,
}

numbered! {
    /// Bitcode gives a float operation the number of the signed one. Here it is 16 more.
    Binary {
        Add 0 "add", Sub 1 "sub", Mul 2 "mul", UDiv 3 "udiv", SDiv 4 "sdiv", URem 5 "urem", SRem 6 "srem",
        Shl 7 "shl", LShr 8 "lshr", AShr 9 "ashr", And 10 "and", Or 11 "or", Xor 12 "xor",
        FAdd 16 "fadd", FSub 17 "fsub", FMul 18 "fmul", FDiv 20 "fdiv", FRem 22 "frem",
    }
}

numbered! {
    /// The first sixteen compare floats. The ordered ones are false of a NaN, and the unordered ones true.
    Predicate {
        False 0 "false", OrderedEq 1 "oeq", OrderedGt 2 "ogt", OrderedGe 3 "oge", OrderedLt 4 "olt",
        OrderedLe 5 "ole", OrderedNe 6 "one", Ordered 7 "ord", Unordered 8 "uno", UnorderedEq 9 "ueq",
        UnorderedGt 10 "ugt", UnorderedGe 11 "uge", UnorderedLt 12 "ult", UnorderedLe 13 "ule",
        UnorderedNe 14 "une", True 15 "true",
        Eq 32 "eq", Ne 33 "ne", UGt 34 "ugt", UGe 35 "uge", ULt 36 "ult", ULe 37 "ule",
        SGt 38 "sgt", SGe 39 "sge", SLt 40 "slt", SLe 41 "sle",
    }
}

numbered! {
    Cast {
        Trunc 0 "trunc", ZExt 1 "zext", SExt 2 "sext", FToU 3 "fptoui", FToS 4 "fptosi", UToF 5 "uitofp",
        SToF 6 "sitofp", FTrunc 7 "fptrunc", FExt 8 "fpext", Bits 11 "bitcast", Space 12 "addrspacecast",
    }
}

numbered! {
    Change {
        Exchange 0 "xchg", Add 1 "add", Sub 2 "sub", And 3 "and", Nand 4 "nand", Or 5 "or", Xor 6 "xor",
        SMax 7 "max", SMin 8 "min", UMax 9 "umax", UMin 10 "umin",
    }
}

impl Operation {
    pub fn operands(&self) -> Vec<ValueId> {
        match self {
            Self::Binary(_, _, operands) | Self::Compare(_, _, operands) => operands.to_vec(),
            Self::Select(operands) | Self::CompareExchange(operands) => operands.to_vec(),
            Self::Cast(_, value) | Self::Load(value) | Self::Extract { aggregate: value, .. } => vec![*value],
            Self::Address { base: first, indices: rest, .. }
            | Self::Call { callee: first, arguments: rest } => [&[*first], &rest[..]].concat(),
            Self::Phi(sources) => sources.iter().map(|&(value, _)| value).collect(),
            Self::Alloca => Vec::new(),
            Self::Store { pointer, value } | Self::Change { pointer, value, .. } => vec![*pointer, *value],
        }
    }
}

impl Terminator {
    pub fn operand(&self) -> Option<ValueId> {
        match *self {
            Self::Return(value) => value,
            Self::Branch { condition: value, .. } | Self::Switch { selector: value, .. } => Some(value),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    /// A switch's default comes first.
    pub fn targets(&self) -> Vec<usize> {
        match self {
            Self::Return(_) | Self::Unreachable => Vec::new(),
            Self::Jump(to) => vec![*to],
            Self::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Self::Switch { default, cases, .. } => {
                std::iter::once(*default).chain(cases.iter().map(|&(_, to)| to)).collect()
            }
        }
    }
}
