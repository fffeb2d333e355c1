//! Statements and their operands.

use crate::{ArrayId, FunctionId, Op, Register};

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
    /// Constant buffer 0. It is never stored to.
    Constants,
    Buffer,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    Compute {
        op: Op,
        dest: Dest,
        args: [Operand; 3],
    },
    Load {
        dest: Dest,
        memory: Memory,
        row: Operand,
        swizzle: Swizzle,
    },
    /// A store outside an array is a fault; outside the buffer it does nothing.
    Store {
        memory: Memory,
        row: Operand,
        mask: Mask,
        value: Operand,
    },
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchHint {
    Flatten,
    Branch,
}

/// Never changes the meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    /// With the most trips that the source expects, if it says.
    Unroll(Option<u32>),
    Keep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dependency {
    Infinite,
    Length(u32),
}

impl Mask {
    pub const X: Self = Self(1);

    /// The first `width` components.
    pub fn first(width: u8) -> Self {
        Self((1 << width) - 1)
    }

    pub fn contains(self, component: usize) -> bool {
        self.0 >> component & 1 != 0
    }

    pub fn components(self) -> impl Iterator<Item = usize> + Clone {
        (0..4).filter(move |&component| self.contains(component))
    }
}

impl Swizzle {
    pub const IDENTITY: Self = Self([0, 1, 2, 3]);

    pub fn splat(component: u8) -> Self {
        Self([component; 4])
    }
}

impl Operand {
    pub fn splat(word: u32) -> Self {
        Self::Constant([word; 4])
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register, Swizzle::IDENTITY)
    }
}

impl Stmt {
    /// `op` on as many operands as it takes.
    pub fn compute(op: Op, dest: Dest, operands: &[Operand]) -> Self {
        let mut args = [Operand::Unset; 3];
        args[..op.arity()].copy_from_slice(operands);
        Self::Compute { op, dest, args }
    }
}
