//! A structured IR over vector registers. The compiler optimises it, and the readers turn TPF and SPIR-V into it.
//!
//! # Rules
//! - A register holds one to four untyped components, and may be written any number of times. The operation gives
//!   the type. Registers and arrays belong to the module: functions have no parameters and never recurse.
//! - Components are not packed: destination component k takes slot k of each operand. A condition, selector or
//!   row is slot 0. An instruction reads all its operands before it writes.
//! - A component has up to 64 bits, with zeros above those in use. An instruction's [`Widths`] say how many it reads
//!   and writes: see [`Op::takes`]. Copies, selects and arrays move all 64, and so keep the default of 32.
//! - Constants, ports and resources have 32 bits. A wider value is the `join` of two, and `uresize` and `high` split it.
//!   What reasons about operations must first look at their widths: [`Stmt::compute`] makes one of 32 bits.
//! - Comparisons of any width give 32 ones or zero. Conditions are true if any of those bits is set.
//! - Everything starts unset. An operation on an unset component gives an unset one, unless its [`Op`] says
//!   otherwise, and so does a load out of range, but for constants, which read as zero there.
//!   That is a fault only when it reaches an output, a branch or the row of a store.
//! - Poison is an unset value that no operation makes set again. Only a `select` of the other operand stops it.
//! - Each instruction has its own [`Edges`], which may make its result poison or its behaviour undefined.
//! - At 32 bits, float arithmetic and comparisons take a denormal for a zero of its sign, and never give one.
//! - A loop has a body and a continuing block, and means the same at every stage. The end of the body and
//!   `continue` both lead to the continuing block, whose end leads to the body.
//! - Lanes that part at a branch meet again where its construct ends, and all that continue a loop meet at its
//!   continuing block. A [convergent](Stmt::is_convergent) statement must stay among the same lanes.
//! - `break` names the construct it leaves, which may be any enclosing one, as in SPIR-V.
//!
//! A module is *simple* if it has one function and no [`Stmt::Block`], each `break` leaves the innermost loop
//! or switch, each `continue` names the innermost loop, and no continuing block returns. Back ends take that.
//!
//! A private part of hlslsmith, which any release may change. The interface for users is the crate `hlslsmith`.

mod access;
mod code;
mod edges;
mod module;
mod op;
mod text;
mod verify;
mod visit;

pub use access::{Argument, Handle, Use};
pub use code::{Case, Dest, Discard, Label, Loop, Mask, Memory, Operand, Stmt, Swizzle};
pub use edges::{Edges, Fallout};
pub use module::{Array, ArrayId, Function, FunctionId, Linkage, Module, Port, Register, ResourceId};
pub use op::{Op, Widths};
pub use verify::{VerifyError, verify};
pub use visit::{contains, walk, walk_bodies_mut, walk_mut};
