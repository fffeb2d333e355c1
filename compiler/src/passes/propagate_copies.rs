//! Reads each value from where it first was, or as a constant, so that copies and stores become dead.

use hlslsmith_ir::{Module, Stmt};

use super::forward;
use crate::component::join;

pub(super) fn run(module: &mut Module) {
    forward::run(module, &mut |forward, stmt| {
        let known = &forward.known;
        if let Stmt::Load { dest, .. } = *stmt
            && let Some(stored) = known.whole_result(stmt, dest.mask)
        {
            *stmt = Stmt::copy(dest, stored);
        }
        for (operand, slots) in stmt.operands_mut() {
            *operand =
                join(slots.components().map(|slot| (slot, known.operand(operand, slot)))).unwrap_or(*operand);
        }
    });
}
