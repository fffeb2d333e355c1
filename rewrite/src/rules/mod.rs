//! The rules of the table. Each gives `None` wherever its edit might change the meaning.

pub(crate) mod attributes;
pub(crate) mod branches;
pub(crate) mod calls;
pub(crate) mod conversions;
pub(crate) mod declarations;
mod flow;
pub(crate) mod intrinsics;
pub(crate) mod jumps;
pub(crate) mod loops;
pub(crate) mod memory;
pub(crate) mod noise;
pub(crate) mod operators;
pub(crate) mod temporaries;
pub(crate) mod vectors;

/// A precondition, for use with `?`.
fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
