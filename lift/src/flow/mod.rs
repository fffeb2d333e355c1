//! Writes a graph of blocks as nested statements, each block once.
//!
//! A block with one way in is written where it is branched to. Any other has a place of its own: after the
//! statement for the block that dominates it, after a loop, as a loop's continuing block, or as a case. A branch there
//! becomes `break` or `continue`, or nothing at all if that place is what *follows* the code being written. Where no
//! loop or switch ends at the place, a [`Stmt::Block`] is wrapped round the code before it. This is Ramsey's translation
//! from "Beyond Relooper".
//!
//! A [`Node`] for each block says where those places are. SPIR-V declares them, and [`plan`] finds them for any
//! reducible graph.

mod dominators;
mod plan;
mod write;

use std::mem;

use hlslsmith_ir::Stmt;

use crate::Result;
use crate::builder::{Builder, Scalar};
pub(crate) use dominators::{Blocks, Dominators};
pub(crate) use plan::plan;
pub(crate) use write::{write_entry, write_inline};

/// Block 0 is the first to run.
pub(crate) type BlockIndex = usize;

/// The deepest nesting of constructs and calls.
const MAX_DEPTH: usize = 256;

/// Every list of blocks that have places holds only reachable ones, each before those that it leads to.
#[derive(Clone, Default)]
pub(crate) struct Node {
    /// A switch's default comes first, and so does where a true condition leads.
    pub(crate) targets: Blocks,
    pub(crate) switch: Option<Switch>,
    /// Set if it is the header of a loop.
    pub(crate) repeat: Option<Repeat>,
    /// Where the paths that part here meet again.
    pub(crate) joins: Blocks,
    /// Targets of its condition that may go on unnested while the other is taken on the side.
    pub(crate) onward: Blocks,
    /// If it starts a case, the case that this falls into.
    pub(crate) falls_into: Option<BlockIndex>,
}

#[derive(Clone)]
pub(crate) struct Switch {
    /// For each target after the default. No two are equal.
    pub(crate) values: Vec<u32>,
    /// The first of the joins, if `break` should lead there.
    pub(crate) merge: Option<BlockIndex>,
}

#[derive(Clone)]
pub(crate) struct Repeat {
    /// Where the continuing block starts. With none, the body branches to the header.
    pub(crate) continuing: Option<BlockIndex>,
    /// What is written after the loop.
    pub(crate) exits: Blocks,
}

/// The contents of one function's blocks.
pub(crate) trait Code {
    fn builder(&mut self) -> &mut Builder;
    /// Writes all of a block but its phis and its terminator.
    fn body(&mut self, block: BlockIndex) -> Result;
    /// Sets the phis of `to`.
    fn edge(&mut self, from: BlockIndex, to: BlockIndex) -> Result;
    /// The condition or the selector of a block that has a choice.
    fn choice(&mut self, block: BlockIndex) -> Result<Scalar>;
    /// Writes the terminator of a block that has no targets, except for the jump of a return. Says whether it is one.
    fn end(&mut self, block: BlockIndex) -> Result<bool>;
}

impl Builder {
    /// Starts a list of statements of its own, and gives the one that [`Self::close`] must go back to.
    pub(crate) fn open(&mut self) -> Result<Vec<Stmt>> {
        self.descend(1)?;
        Ok(mem::take(&mut self.code))
    }

    pub(crate) fn close(&mut self, outer: Vec<Stmt>) -> Vec<Stmt> {
        self.depth -= 1;
        mem::replace(&mut self.code, outer)
    }

    fn descend(&mut self, levels: usize) -> Result {
        self.depth += levels;
        if self.depth > MAX_DEPTH {
            unsupported!("recursion, or constructs and calls nested more than {MAX_DEPTH} deep");
        }
        Ok(())
    }
}
