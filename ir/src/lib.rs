//! A structured IR over vector registers. The compiler optimises it, and the readers turn TPF and SPIR-V into it.
//!
//! # Rules
//! - A register holds one to four untyped words, and may be written any number of times. The operation gives
//!   the type. Registers and arrays belong to the module: functions have no parameters and never recurse.
//! - Components are not packed: destination component k takes slot k of each operand. A condition, selector or
//!   row is slot 0. An instruction reads all its operands before it writes.
//! - Comparisons give all ones or zero. Conditions are true if any bit is set.
//! - Everything starts unset. An operation on an unset component gives an unset one, unless its [`Op`] says
//!   otherwise, and so does a load out of range, but for constants, which read as zero there.
//!   That is a fault only when it reaches an output, a branch or the row of a store.
//! - Poison is an unset value that no operation makes set again. Only a `select` of the other operand stops it.
//! - Each instruction has its own [`Edges`], which may make its result poison or its behaviour undefined.
//! - Float arithmetic and comparisons take a denormal for a zero of its sign, and never give one.
//! - A loop has a body and a continuing block, and means the same at every stage. The end of the body and
//!   `continue` both lead to the continuing block, whose end leads to the body.
//! - `break` names the construct it leaves, which may be any enclosing one, as in SPIR-V.
//!
//! A module is *simple* if it has one function and no [`Stmt::Block`], each `break` leaves the innermost loop
//! or switch, each `continue` names the innermost loop, and no continuing block returns. Back ends take that.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod code;
mod edges;
mod module;
mod op;
mod text;
mod verify;
mod visit;

pub use code::{
    BranchHint, Case, Dependency, Dest, Discard, Label, Loop, LoopHint, Mask, Memory, Operand, Stmt, Swizzle,
};
pub use edges::{Edges, Fallout};
pub use module::{
    Array, ArrayId, Buffer, Function, FunctionId, Kind, Linkage, Module, Register, Slot, Stage, Varying,
};
pub use op::Op;
pub use verify::{VerifyError, verify};
pub use visit::{contains, walk, walk_bodies_mut, walk_mut};
