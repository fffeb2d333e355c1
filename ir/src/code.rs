//! Statements and their operands.

use std::ops::{BitAnd, BitOr};

use hlslsmith_machine::{Barrier, BranchHint, Dependency, Exchange, Format, LoopHint};

use crate::{ArrayId, Edges, FunctionId, Op, Register, ResourceId, Use, Widths};

/// Names a loop, switch or block. No two constructs of a module share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

/// A set of components; bit 0 is x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mask(pub u8);

/// The source component for each of the four slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(pub [u8; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dest {
    pub register: Register,
    pub mask: Mask,
}

/// Slots that the instruction does not use may hold anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register, Swizzle),
    Constant([u32; 4]),
    /// Also fills the places beyond an operation's [`arity`](Op::arity).
    Unset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Array(ArrayId),
    /// A constant buffer that is no array. It is never stored to.
    Constants(ResourceId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Compute {
        op: Op,
        dest: Dest,
        args: [Operand; 3],
        edges: Edges,
        widths: Widths,
    },
    Load {
        dest: Dest,
        memory: Memory,
        row: Operand,
        swizzle: Swizzle,
    },
    /// A store outside an array is a fault.
    Store {
        memory: Memory,
        row: Operand,
        mask: Mask,
        value: Operand,
    },
    Access(Box<Use>),
    /// Its operand is slot 0 of the first argument, and any others are the first slots of the second. A result of four
    /// words goes by component, and any other to each. A test gives 32 ones or zero.
    Exchange {
        exchange: Exchange,
        format: Format,
        dest: Dest,
        args: [Operand; 2],
    },
    /// Waiting is a fault unless all threads of the group are here.
    Barrier(Barrier),
    If {
        condition: Operand,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
        hint: Option<BranchHint>,
    },
    /// A case that does not jump falls into the next. At most one is the default.
    Switch {
        label: Label,
        selector: Operand,
        cases: Vec<Case>,
        hint: Option<BranchHint>,
    },
    Loop(Loop),
    /// Runs once; it exists to be left by `break`.
    Block {
        label: Label,
        body: Vec<Stmt>,
    },
    Break(Label),
    /// Never inside that loop's own continuing block.
    Continue(Label),
    Call(FunctionId),
    Return,
    Discard(Discard),
    /// Getting here is a fault.
    Unreachable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub values: Vec<u32>,
    pub is_default: bool,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    pub label: Label,
    pub body: Vec<Stmt>,
    /// May hold anything, including a `break` from this loop.
    pub continuing: Vec<Stmt>,
    pub hint: Option<LoopHint>,
    pub dependency: Option<Dependency>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Discard {
    /// Ends the invocation.
    Kill,
    /// Drops its outputs and later buffer stores, and runs on.
    Demote,
}

impl Mask {
    pub const NONE: Self = Self(0);
    pub const X: Self = Self(1);

    pub fn only(component: usize) -> Self {
        Self(1 << component)
    }

    /// The first `width` components.
    pub fn first(width: u8) -> Self {
        Self((1 << width) - 1)
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn contains(self, component: usize) -> bool {
        self.0 >> component & 1 != 0
    }

    pub fn components(self) -> impl Iterator<Item = usize> + Clone {
        let mut rest = self.0 & 0xf;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            lowest
        })
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<I: IntoIterator<Item = usize>>(components: I) -> Self {
        components.into_iter().map(Self::only).fold(Self::NONE, Self::bitor)
    }
}

impl Swizzle {
    pub const IDENTITY: Self = Self([0, 1, 2, 3]);

    pub fn splat(component: u8) -> Self {
        Self([component; 4])
    }

    /// The source components that feed `slots`. One that does not exist counts as a fifth.
    pub fn reads(self, slots: Mask) -> Mask {
        Mask((0..4).fold(0, |read, slot| read | (slots.0 >> slot & 1) << self.0[slot].min(4)))
    }
}

impl Operand {
    pub fn splat(word: u32) -> Self {
        Self::Constant([word; 4])
    }

    /// The operand whose slot k is this one's slot `swizzle[k]`.
    pub fn swizzled(self, swizzle: Swizzle) -> Self {
        let picks = swizzle.0.map(usize::from);
        match self {
            Self::Register(register, own) => Self::Register(register, Swizzle(picks.map(|slot| own.0[slot]))),
            Self::Constant(words) => Self::Constant(picks.map(|slot| words[slot])),
            Self::Unset => Self::Unset,
        }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register, Swizzle::IDENTITY)
    }
}

impl Stmt {
    /// The total `op` at 32 bits, on as many operands as it takes.
    pub fn compute(op: Op, dest: Dest, operands: &[Operand]) -> Self {
        Self::compute_at(op, Widths::WORD, dest, operands)
    }

    pub fn compute_at(op: Op, widths: Widths, dest: Dest, operands: &[Operand]) -> Self {
        let mut args = [Operand::Unset; 3];
        args[..op.arity()].copy_from_slice(operands);
        Self::Compute { op, dest, args, edges: Edges::TOTAL, widths }
    }

    pub fn copy(dest: Dest, source: Operand) -> Self {
        Self::compute(Op::Copy, dest, &[source])
    }

    /// An `if` with no hint.
    pub fn branch(condition: Operand, then: Vec<Stmt>, otherwise: Vec<Stmt>) -> Self {
        Self::If { condition, then, otherwise, hint: None }
    }
}
